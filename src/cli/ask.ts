import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';

/** Reads one line from standard input; an input that has ended answers with nothing. */
export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const silent = new Writable({ write: (_chunk, _encoding, done) => done() });
  // In terminal mode readline does the echoing itself, and here it echoes to nowhere.
  const reader = createInterface({ input: process.stdin, output: silent, terminal: terminal && hidden });
  if (terminal) process.stderr.write(question);
  try {
    for await (const line of reader) return line.trim();
    return '';
  } finally {
    reader.close();
    if (terminal && hidden) process.stderr.write('\n');
  }
}

/** Asks a question that takes yes or no. Enter alone gives `byDefault`. */
export async function confirmed(question: string, { byDefault = false } = {}): Promise<boolean> {
  const answer = await ask(`${question} ${byDefault ? '[Y/n]' : '[y/N]'} `);
  return answer === '' ? byDefault && !process.stdin.readableEnded : /^y(es)?$/i.test(answer);
}
