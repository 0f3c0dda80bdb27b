import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { KeptProcess } from './kept-process.js';

export interface CommandLine {
  args: string[];
  env: Record<string, string | undefined>;
}

export interface Ending {
  /** Null after a signal. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Printable ASCII without the single quote: between two of those, no shell gives any of it a meaning. */
const PLAIN_WORD = /^[ -&(-~]*$/;
const PLAIN_LINES = /^([ -&(-~\n]*\n)?$/;
const LONGEST_INPUT = 4096;

/** Git's own statuses end here. A shell reports a signal as 128 and its number. */
const USAGE_STATUS = 129;

const MOST_IDLE = 16;
const idle: KeptProcess[] = [];

async function run(command: string, input: string): Promise<Ending> {
  const shell = idle.pop() ?? new KeptProcess('launcher', () => spawn('/bin/sh', { env: {} }));
  // No output can guess the mark. The answer is: output, mark, status, space, errors, mark, newline.
  const mark = randomUUID();
  const script = `{ errors=$(${command} 2>&1 >&3 3>&- <<'${mark}'\n${input}${mark}\n); } 3>&1
    printf '%s%s %s%s.\\n' ${mark} $? "$errors" ${mark}\n`;
  const ending = `${mark}.\n`;
  const answer = await shell.askBytes(script, ending);
  if (idle.length < MOST_IDLE) idle.push(shell);
  else void shell.end();
  const end = answer.lastIndexOf(mark, -ending.length - 1);
  const [status, ...errors] = answer.toString('utf8', end + mark.length, answer.length - ending.length).split(' ');
  return {
    status: Number(status) > USAGE_STATUS ? null : Number(status),
    stdout: answer.subarray(0, end),
    stderr: errors.join(' '),
  };
}

/**
 * Node forks itself for each child, which takes as long as a short git command and stops the event loop. A kept shell
 * is small, and starts git at once. It is given only plain text: for anything else, this returns undefined.
 */
export function launchGit({ args, env }: CommandLine, input: string): Promise<Ending> | undefined {
  const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  if (![...variables, ...args].every((word) => PLAIN_WORD.test(word))) return undefined;
  if (input.length > LONGEST_INPUT || !PLAIN_LINES.test(input)) return undefined;
  const quoted = (words: string[]): string => words.map((word) => `'${word}'`).join(' ');
  return run(`export ${quoted(variables)}; exec git ${quoted(args)}`, input);
}
