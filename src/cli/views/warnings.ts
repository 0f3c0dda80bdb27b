import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';

export function warningLines(warnings: Output<'request_review'>['warnings']): string[] {
  return warnings.flatMap(({ message, next }) => [`Warning: ${oneLine(message)}`, ...(next ? [oneLine(next)] : [])]);
}
