import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { BIN, startProgram } from '../support/cli.js';
import { type Example, examplesOn, whyNotRun } from './examples.js';

/** The editor mends a conflict by keeping both sides. At the end, whatever the shell left running is stopped. */
const SESSION = `
edit() { sed -i '/^[<=>]\\{7\\}/d' "$1"; }
trap 'kill $(jobs -p) 2> /dev/null; wait' EXIT
while read -r _; do . ~/.next-line; echo "[status $?]"; done`;

/** Someone who follows the manual in one bash, at a terminal, and answers each question with yes. */
export class Reader {
  readonly #home: string;
  readonly #shell: ReturnType<typeof startProgram>;
  #output = '';
  #page = '';
  #ahead: Example[] = [];
  #meanings: Record<string, string> = {};

  constructor(home: string, env: NodeJS.ProcessEnv = {}) {
    this.#home = home;
    mkdirSync(join(home, '.bin'));
    symlinkSync(BIN, join(home, '.bin/landgate'));
    const programs = { EDITOR: 'edit', GIT_EDITOR: 'true', PAGER: 'cat', BROWSER: 'true' };
    const paths = { PATH: `${join(home, '.bin')}:${process.env.PATH}`, no_proxy: '127.0.0.1,localhost' };
    const options = { cwd: home, env: { ...isolatedEnv(home), ...programs, ...paths, ...env }, terminal: true };
    this.#shell = startProgram(['bash', '-c', SESSION], options);
    const { child, ended } = this.#shell;
    child.stdout.on('data', (chunk: string) => {
      this.#output += chunk;
      if (/\[y\/n\] $/i.test(this.#output)) child.stdin.write('y\n');
    });
    onTestFailed(() => console.error(`The last command printed:\n${this.#output}`));
    onTestFinished(async () => {
      child.stdin.end();
      await ended;
    });
  }

  async #enter(command: string) {
    const { child, ended } = this.#shell;
    writeFileSync(join(this.#home, '.next-line'), command);
    this.#output = '';
    child.stdin.write('\n');
    // A service in the background may print after this line.
    const over = /\[status (\d+)\]\r?\n/;
    const more = () => Promise.race([once(child.stdout, 'data').then(() => true), ended.then(() => false)]);
    while (!over.test(this.#output) && (await more()));
    return { status: Number(over.exec(this.#output)?.[1]), output: this.#output };
  }

  /** Does something that the page leaves to its reader. */
  async does(command: string) {
    const { status, output } = await this.#enter(command);
    expect(status, `${command}\n${output}`).toBe(0);
  }

  opens(page: string) {
    expect(this.#ahead, `left unread on ${this.#page}`).toEqual([]);
    this.#page = `docs/${page}`;
    this.#ahead = examplesOn(this.#page).filter((example) => !whyNotRun(example));
    this.#meanings = {};
  }

  /** From here on, these words of the page stand for others: its sample ids, names and placeholders. */
  takes(meanings: Record<string, string>) {
    this.#meanings = meanings;
  }

  #meant(text: string) {
    const words = Object.keys(this.#meanings).map((word) => word.replaceAll(/[^\w ]/g, '\\$&'));
    if (words.length === 0) return text;
    return text.replaceAll(
      new RegExp(`(?<!\\w)(${words.join('|')})(?!\\w)`, 'g'),
      (word) => this.#meanings[word] ?? '',
    );
  }

  /** A line must succeed, unless its comment says otherwise, and print the id or the code that the comment gives. */
  async #follow(example: Example) {
    const [command, comment] = [this.#meant(example.command), this.#meant(example.comment)];
    const { status, output } = await this.#enter(command);
    const said = `${this.#page}: ${command}\n${output}`;
    expect.soft(status, said).toBe(/^(refused|fails|exits 1)/.test(comment) ? 1 : 0);
    const [, id, code] = /(?:^|prints )([A-Z]-[\d/]+)|^refused: (\w+-[\w-]+)/.exec(comment) ?? [];
    expect.soft(output, said).toContain(id ?? code ?? '');
  }

  /** Runs the page's lines, and stops before the next one that starts like this. */
  async readsUpTo(start: string) {
    const stop = this.#ahead.findIndex(({ command }, index) => index > 0 && command.startsWith(start));
    expect(stop, `${this.#page} has no further line that starts with: ${start}`).toBeGreaterThan(0);
    for (const example of this.#ahead.splice(0, stop)) await this.#follow(example);
  }

  async readsOn() {
    for (const example of this.#ahead.splice(0)) await this.#follow(example);
  }

  async readsAll(page: string, meanings: Record<string, string> = {}) {
    this.opens(page);
    this.takes(meanings);
    await this.readsOn();
  }

  async readsOnly(page: string, start: string, meanings: Record<string, string>) {
    this.opens(page);
    this.takes(meanings);
    this.#ahead = this.#ahead.filter(({ command }) => command.startsWith(start));
    expect(this.#ahead).not.toEqual([]);
    await this.readsOn();
  }
}
