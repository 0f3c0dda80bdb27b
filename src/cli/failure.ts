import { CommanderError } from 'commander';
import { Unreachable } from '../protocol/client.js';
import { oneLine } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { type Lines, printError, printJson, quoted, wantsJson } from './output.js';

export const EXIT = { done: 0, refused: 1, usage: 2, unreachable: 3 } as const;

interface Failure {
  code: string;
  message: string;
  next?: string;
  failureLines?: unknown;
  logTail?: unknown;
}

function linesOf({ code, message, next, failureLines, logTail }: Failure): Lines {
  const output = failureLines ?? logTail;
  const [first = '', ...rest] = message.split('\n');
  return [
    `landgate: ${code}: ${first}`,
    quoted(rest.join('\n')),
    typeof output === 'string' && !message.includes(output) && quoted(output),
    next && oneLine(next),
  ];
}

function report(error: Failure, status: number): number {
  if (wantsJson) printJson({ error });
  else printError(linesOf(error));
  return status;
}

/** Prints what went wrong, and returns the exit status for it. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.done;
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    // Commander has already said it in words.
    if (wantsJson) printJson({ error: { code: 'wrong-usage', message, next: 'Add --help to see the usage.' } });
    return EXIT.usage;
  }
  if (error instanceof Refusal) return report(error.toJSON(), EXIT.refused);
  if (error instanceof Unreachable) {
    const next = 'Start it with `landgate up` or `landgate serve`, or check LANDGATE_URL.';
    return report({ code: error.code, message: error.message, next }, EXIT.unreachable);
  }
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  const isBug = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  const next = 'If the cause is not clear, run: landgate doctor';
  return report({ code: 'failed', message: isBug ? (stack ?? message) : message, next }, EXIT.refused);
}
