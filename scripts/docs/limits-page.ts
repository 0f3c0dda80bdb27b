import { LIMITS } from '../../src/protocol/limits.js';
import { page, table } from './markdown.js';

/** A limit's name ends in its unit, unless it is a plain count. */
function row([name, value]: [string, number]): string[] {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (c) => c.toUpperCase());
  const figure = (amount: number): string => amount.toLocaleString('en-US');
  if (name.endsWith('Bytes')) return [words.replace(/bytes$/, 'size'), `${figure(value / 2 ** 20)} MiB`];
  return [words, name.endsWith('Length') ? `${figure(value)} characters` : figure(value)];
}

export function limitsPage(): string {
  return page(
    'Limits',
    'Input past one of these is refused. Text is any reason, question, note, comment or message body, and a waiter is a\ncall with `wait` that has not been answered yet. The ranges of single fields are under [operations](operations.md).',
    table(['Limit', 'At most'], Object.entries(LIMITS).map(row)),
  );
}
