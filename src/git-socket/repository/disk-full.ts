import { Refusal } from '../../protocol/refusal.js';

/** The refusal for an error of node, SQLite or git that comes of a full disk. */
export function diskFull(error: unknown): Refusal | undefined {
  const { code, message } = error as { code?: string; message?: string };
  const full =
    ['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(String(code)) ||
    /no space left on device|disk quota exceeded/i.test(String(message));
  return full ? new Refusal('disk-full', 'The disk that holds the home folder is full.') : undefined;
}
