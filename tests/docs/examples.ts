import { readdirSync, readFileSync } from 'node:fs';
import { shipped } from '../../src/protocol/home.js';

export interface Example {
  command: string;
  comment: string;
}

const FENCED = /^ *```(\w*)\n(.*?)^ *```/gms;

/** Why a test may not run a line. Those that call `landgate` are still parsed. */
const NOT_RUN: [RegExp, string][] = [
  [/^sudo |^npm (ci|install) /, 'It changes the machine'],
  [/example\.com|github\.com|--mirror origin/, 'It names another host'],
  [/\bnpm (test|run)(?![^']*'$)|^(\w+=\S+ |nice )*scripts\//, "It is one of Landgate's own scripts"],
  [/^landgate serve(?!.*&$)|^landgate trail .*--follow/, 'It runs until it is interrupted'],
  [/^claude /, 'It needs a model'],
];

export const whyNotRun = ({ command }: Example) => NOT_RUN.find(([pattern]) => pattern.test(command))?.[1];

const read = (page: string) => readFileSync(shipped(page), 'utf8');

/** The pages that are written by hand, and not generated. */
export function manualPages(): string[] {
  const pages = readdirSync(shipped('docs')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.map((name) => `docs/${name}`)];
}

/** Each line of a page's `sh` blocks, and each line after a prompt in its other blocks. */
export function examplesOn(page: string): Example[] {
  return [...read(page).matchAll(FENCED)].flatMap(([, language, block = '']) =>
    block
      .replaceAll(/ *\\\n */g, ' ')
      .split('\n')
      .flatMap((line) => {
        const typed = language === 'sh' ? line.trim() : (/^\$ (.*)/.exec(line)?.[1] ?? '');
        const [command = '', comment = ''] = typed.split(/(?:^| +)# /);
        return command ? { command, comment } : [];
      }),
  );
}

/** The code in a page's sentences and tables. */
export function codeSpansOn(page: string): string[] {
  const spans = read(page)
    .replaceAll(FENCED, '')
    .matchAll(/`([^`]+)`/g);
  return [...spans].map(([, code = '']) => code.replaceAll('\n', ' ').replaceAll('\\|', '|'));
}

/** The first column of the tables that list the commands. They leave out `landgate`. */
export function listedCommands(): string[] {
  const tables = read('docs/commands.md').matchAll(/^\| Command \| .*?\n\n/gms);
  const cells = [...tables].flatMap(([table]) => table.match(/^\| `.*?(?= \|)/gm) ?? []);
  return cells.flatMap((cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, usage]) => `landgate ${usage}`));
}
