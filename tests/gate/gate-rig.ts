import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { gateLogGrown, gateLogPath, readGateLog } from '../../src/gate/gate-log.js';
import { localRunner } from '../../src/gate/local-runner.js';
import { removeFolder } from '../../src/gate/scratch.js';
import { homeAt } from '../../src/protocol/home.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'landgate gate '));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

/** Writes files under a folder. A value of `{ link }` makes a symbolic link, and a script is made executable. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content !== 'string') symlinkSync(content.link, path);
    else writeFileSync(path, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** A home with one bare repository, whose last commit adds `files`, and the local runner for it. */
export function gateRig(sandbox, files = {}) {
  const folder = temporaryFolder();
  const home = homeAt(join(folder, 'home'));
  const gitDir = join(home.repos, 'app.git');
  const work = join(folder, 'work');
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_DIR: gitDir, GIT_WORK_TREE: work };
  const author = ['-c', 'user.name=Author', '-c', 'user.email=author@example.com'];
  const git = (...args) => execFileSync('git', [...author, ...args], { cwd: work, env, encoding: 'utf8' }).trim();
  const commitFiles = (added) => {
    writeFiles(work, added);
    git('add', '-A');
    git('commit', '-q', '-m', 'Change');
    return git('rev-parse', 'HEAD');
  };
  execFileSync('git', ['init', '-q', '--bare', '-b', 'main', gitDir]);
  const base = commitFiles({ 'base.txt': 'base\n' });
  const commit = commitFiles({ 'change.txt': 'change\n', ...files });
  let runs = 0;

  function job(settings, fields = {}) {
    const { run, ...rest } = typeof settings === 'string' ? { run: settings } : settings;
    const gate = gateSettings.parse({ sandbox, steps: [{ name: 'test', run }], ...rest });
    const fixed = { project: 'app', branch: 'main', task: 'T-1', slot: 0, reviewed: true, keepsCaches: true };
    return { ...fixed, run: `G-${++runs}`, gitDir, base, commit, gate, steps: gate.steps, ...fields };
  }

  /** The outcome, with the whole `log` and with `printed`, the lines that are not Landgate's own. */
  async function run(settings, fields = {}, signal = new AbortController().signal) {
    const started = job(settings, fields);
    const outcome = await localRunner(home)(started, signal);
    const { text: log } = await readGateLog(home, started.run, 0, 20_000_000);
    return { ...outcome, log, printed: log.split('\n').filter((line) => line && !line.startsWith('landgate: ')) };
  }

  /** Resolves once a step of the run has printed this line. */
  async function printed(id, line) {
    for (let seen = Buffer.alloc(0); !seen.includes(`\n${line}\n`); seen = readFileSync(gateLogPath(home, id))) {
      await gateLogGrown(home, id, seen.length, new AbortController().signal);
    }
  }

  return { folder, home, gitDir, base, commit, git, job, run, printed };
}
