import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { configFolder } from '../../protocol/home.js';
import { command } from '../command.js';
import { note, show, wantsJson } from '../output.js';
import { call } from '../service.js';

/** Every user of a machine can read a program's arguments, so the browser gets the link in a private file. */
function openInBrowser(url: string): void {
  const file = join(configFolder(), 'open-console.html');
  const address = url.replace(/[&"<]/g, (character) => `&#${character.charCodeAt(0)};`);
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0;url=${address}">\n`, { mode: 0o600 });
  const { LANDGATE_TOKEN: _token, ...env } = process.env;
  const opener = env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(opener, [file], { env, detached: true, stdio: 'ignore' })
    .on('error', () => note(`No browser was opened: ${opener} could not be started.`))
    .unref();
}

function pageId(given: string): string {
  if (/^(T-\d+(\/\d+)?|[DGR]-\d+)$/i.test(given)) return given.toUpperCase();
  throw new InvalidArgumentError('Give a task, round, decision, gate run or run, such as T-1.');
}

async function openConsole(id: string | undefined, options: { open: boolean }): Promise<void> {
  const link = await call('create_console_link', {});
  if (id) link.url += `?open=${id}`;
  note('This link signs a browser in as you. It works once, within five minutes.');
  show(link, ({ url }) => url);
  if (options.open && !wantsJson) openInBrowser(link.url);
}

export function register(program: Command): void {
  command(
    program,
    'console',
    'Open the web console, signed in by a link that works once',
    'console',
    'console T-1',
    'console --no-open',
  )
    .argument('[id]', 'a task, round, decision, gate run or run to open (default: the inbox)', pageId)
    .option('--no-open', 'only print the link')
    .action(openConsole);
}
