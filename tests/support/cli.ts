import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { shellWord } from '../../src/cli/output.js';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';

export const BIN = shipped('bin', 'landgate.js');

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Run under a pseudo-terminal, where standard error is part of the output. */
  terminal?: boolean;
}

/** A running program whose output can be waited for. */
export function startProgram(argv: string[], { cwd, env, terminal }: ShellOptions) {
  const [program = '', ...args] = terminal ? ['script', '-qec', argv.map(shellWord).join(' '), '/dev/null'] : argv;
  const child = spawn(program, args, { cwd, env });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([status]) => ({ status: status as number | null, ...output }));
  const printed = async (pattern: RegExp) => {
    while (!pattern.test(output.stdout)) {
      const over = await Promise.race([once(child.stdout, 'data').then(() => false), ended]);
      if (over) expect(output.stdout, output.stderr).toMatch(pattern);
    }
    return output.stdout;
  };
  return { child, ended, printed };
}

/** One user's shell: a folder and an environment in which the built `landgate` and the real git run. */
export class Shell {
  readonly options: ShellOptions;

  constructor(options: ShellOptions) {
    this.options = options;
  }

  get cwd() {
    return this.options.cwd;
  }

  in(cwd: string) {
    return new Shell({ ...this.options, cwd });
  }

  with(env: NodeJS.ProcessEnv) {
    return new Shell({ ...this.options, env: { ...this.options.env, ...env } });
  }

  atTerminal() {
    return new Shell({ ...this.options, terminal: true });
  }

  start(...args: string[]) {
    return startProgram([process.execPath, BIN, ...args], this.options);
  }

  /** Runs `landgate` to its end, whatever its exit status. */
  run(...args: string[]) {
    const { child, ended } = this.start(...args);
    if (!this.options.terminal) child.stdin.end();
    return ended;
  }

  /** The output of a `landgate` command that must succeed. */
  async landgate(...args: string[]) {
    const { status, stdout, stderr } = await this.run(...args);
    expect(status, `landgate ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
    return stdout.trim();
  }

  async json(...args: string[]) {
    return JSON.parse(await this.landgate(...args, '--json'));
  }

  /** The error of a `landgate` command that must be refused. */
  async refusal(...args: string[]) {
    const { status, stdout, stderr } = await this.run(...args, '--json');
    expect(status, `landgate ${args.join(' ')}\n${stdout}${stderr}`).toBe(1);
    return JSON.parse(stdout).error;
  }

  tryGit(...args: string[]) {
    return startProgram(['git', ...args], { ...this.options, terminal: false }).ended;
  }

  git(...args: string[]) {
    return execFileSync('git', args, { ...this.options, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  write(files: Record<string, string>) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.cwd, path)), { recursive: true });
      writeFileSync(join(this.cwd, path), text);
    }
  }

  commit(files: Record<string, string>, message = `Change ${Object.keys(files).join(', ')}`) {
    this.write(files);
    this.git('add', '--force', '--', ...Object.keys(files));
    this.git('commit', '--quiet', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }
}

/** A user with an empty home folder. `remove` ends what they started with `serve`, and deletes the folder. */
export function newUser() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'landgate-cli-')));
  const shell = new Shell({ cwd: root, env: isolatedEnv(root) });
  const services: ReturnType<typeof startProgram>[] = [];
  return {
    root,
    shell,
    repository(name: string, files: Record<string, string> = { 'README.md': 'app\n' }) {
      shell.git('init', '--quiet', '--initial-branch=main', name);
      const repository = shell.in(join(root, name));
      repository.commit(files, 'Start');
      return repository;
    },
    async serve(...args: string[]) {
      const service = shell.start('serve', '--port', '0', '--json', ...args);
      services.push(service);
      const [firstLine = ''] = (await service.printed(/\n/)).split('\n');
      return { ...service, url: JSON.parse(firstLine).url as string };
    },
    async remove() {
      for (const { child } of services) child.kill();
      await Promise.all(services.map(({ ended }) => ended));
      rmSync(root, { recursive: true, force: true });
    },
  };
}

interface NewProject {
  gate?: string;
  files?: Record<string, string>;
  reviews?: { from: string[] }[];
}

/** A real `landgate serve`, with a shell for any instance. Set-up that a test is not about can use `call`. */
export async function startCli() {
  const user = newUser();
  const home = join(user.root, 'home');
  const { token } = await user.shell.json('init', '--home', home);
  const service = await user.serve('--home', home, '--quiet');
  const { url } = service;
  const actor = (own: string) =>
    Object.assign(user.shell.with({ LANDGATE_URL: url, LANDGATE_TOKEN: own }), {
      token: own,
      call: connect({ url, token: own }),
    });
  const human = actor(token);
  const as = async (instance: string) => actor((await human.call('create_token', { instance })).token);

  /** Imports a new repository, and returns a shell in it that has no token. */
  const addProject = async (name: string, { gate, files, reviews }: NewProject = {}) => {
    const source = user.repository(name, files);
    const steps = gate ? [{ name: 'test', run: gate }] : [];
    await human.call('add_project', { name, from: source.cwd, reviews, gate: { steps, sandbox: 'none' } });
    return source;
  };

  /** Raises and resolves the merge decision of a candidate, as reviewer, merge-gate and cto. */
  const approved = async (candidate: string) => {
    const [reviewer, mergeGate, cto] = await Promise.all([as('reviewer'), as('merge-gate'), as('cto')]);
    const task = candidate.replace(/\/.*/, '');
    await reviewer.call('give_verdict', { candidate, verdict: 'approve' });
    const { id } = await mergeGate.call('raise_decision', {
      action: 'git.merge.protected',
      target: task,
      question: 'Land it?',
      options: ['yes', 'no'].map((key) => ({ key, label: key })),
      recommendation: 'yes',
      domain: 'technical',
    });
    await cto.call('resolve_decision', { decision: id, choice: 'yes' });
    return { task, decision: id, mergeGate };
  };

  const land = async (candidate: string) => {
    const { task, decision, mergeGate } = await approved(candidate);
    return mergeGate.call('land_work', { task, decision, wait: true });
  };

  return { ...user, home, url, service, human, as, addProject, approved, land };
}

export type Cli = Awaited<ReturnType<typeof startCli>>;
