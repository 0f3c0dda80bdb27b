import { REFUSAL_CODES } from '../../src/protocol/refusal-codes.js';
import { code, page, table } from './markdown.js';

export function refusalCodesPage(): string {
  return page(
    'Refusal codes',
    'Over HTTP and with `--json`, a refusal is `{"error": {"code", "message", "next", …}}`. Match on the code, which is\nstable. The table gives the usual next step; a refusal names a more exact one where it can.',
    table(
      ['Code', 'HTTP', 'Meaning', 'Next step'],
      Object.entries(REFUSAL_CODES).map(([name, { status, meaning, next }]) => [
        code(name),
        String(status),
        meaning,
        next.replace(/landgate .*/, code),
      ]),
    ),
  );
}
