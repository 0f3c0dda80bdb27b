// @ts-check
// Runs `npm ci` when node_modules is missing or stale. It is JavaScript because it runs before tsx is installed.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const root = new URL('..', import.meta.url);

/** @type {(lockFile: string) => Record<string, { version?: string, optional?: boolean }>} */
const packagesIn = (lockFile) => JSON.parse(readFileSync(new URL(lockFile, root), 'utf8')).packages;

/** @returns {boolean} */
function isInstalled() {
  try {
    // The SQLite binding is built for one version of Node, and not at all under --ignore-scripts.
    createRequire(root)('better-sqlite3')(':memory:').close();
    const installed = packagesIn('node_modules/.package-lock.json');
    return Object.entries(packagesIn('package-lock.json')).every(([path, wanted]) =>
      installed[path] ? installed[path].version === wanted.version : path === '' || wanted.optional,
    );
  } catch {
    return false;
  }
}

if (!isInstalled()) {
  console.error('Installing packages with npm ci. Where SQLite has to be compiled, this takes a minute or two.');
  const { status } = spawnSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  process.exitCode = status ?? 1;
}
