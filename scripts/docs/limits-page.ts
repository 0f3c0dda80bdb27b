import { CUTS, DEADLINES, LIMITS } from '../../src/protocol/limits.js';
import { page, table } from './markdown.js';

const figure = (amount: number): string => amount.toLocaleString('en-US');

function size(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${figure(bytes / 2 ** 20)} MiB`;
  return bytes % 2 ** 10 === 0 ? `${figure(bytes / 2 ** 10)} KiB` : `${figure(bytes)} bytes`;
}

function wordsOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (c) => c.toUpperCase());
}

/** A limit's name ends in its unit, unless it is a plain count. */
function row([name, value]: [string, number]): string[] {
  if (name.endsWith('Bytes')) return [wordsOf(name).replace(/bytes$/, 'size'), size(value)];
  return [wordsOf(name), name.endsWith('Length') ? `${figure(value)} characters` : figure(value)];
}

export function limitsPage(): string {
  return page(
    'Limits',
    'Input past one of these is refused. Text is any reason, question, note, comment or message body, and a waiter is a\ncall with `wait` that has not been answered yet. The ranges of single fields are under [operations](operations.md).',
    table(['Limit', 'At most'], Object.entries(LIMITS).map(row)),
    '## Cuts',
    'What Landgate writes is cut at these sizes, and says that it was.',
    table(['Output', 'At most'], Object.entries(CUTS).map(row)),
    '## Deadlines',
    'A wait that lasts longer is given up. A bulk command copies, checks out or repacks a whole repository. A transfer is a\npush, fetch or clone, and is idle while no byte moves in either direction.',
    table(
      ['Wait', 'At most'],
      Object.entries(DEADLINES).map(([name, seconds]) => [wordsOf(name), `${figure(seconds)} s`]),
    ),
  );
}
