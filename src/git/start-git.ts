import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import type { TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { type CommandLine, type Ending, launchGit } from './launchers.js';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904' as TreeId;

/** Nothing of the user's or the system's git set-up reaches a command that the service runs. */
const CLEAN_ENV = {
  LC_ALL: 'C',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ATTR_SOURCE: EMPTY_TREE,
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_GRAFT_FILE: '/dev/null/none',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_TERMINAL_PROMPT: '0',
};

const CLEAN_CONFIG = {
  'core.hooksPath': '/dev/null',
  'core.attributesFile': '/dev/null',
  'core.fsync': 'objects,reference',
  'core.fsyncMethod': 'fsync',
  // Maintenance holds these locks for a moment while it packs refs, and a busy machine can stretch that moment.
  'core.filesRefLockTimeout': '1000',
  'core.packedRefsTimeout': '10000',
  'core.quotePath': 'false',
  'submodule.recurse': 'false',
  'fetch.recurseSubmodules': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

export interface GitOptions {
  env?: Record<string, string | undefined>;
  config?: Record<string, string>;
  cwd?: string;
  /** What the child gets as descriptors 3 and up. */
  descriptors?: (number | 'pipe' | 'ignore')[];
  signal?: AbortSignal;
  /** Makes git the leader of a process group, with no terminal. */
  detached?: boolean;
}

export interface RunOptions extends GitOptions {
  input?: string | Buffer;
  /** Exit statuses, besides 0, that are answers and not failures. */
  answers?: number[];
}

export interface GitResult {
  status: number;
  stdout: Buffer;
}

export function commandLine(gitDir: string, args: string[], options: GitOptions): CommandLine {
  const config = Object.entries({ ...CLEAN_CONFIG, ...options.config }).flatMap(([key, value]) => [
    '-c',
    `${key}=${value}`,
  ]);
  return { args: [...config, ...args], env: { PATH: process.env.PATH, GIT_DIR: gitDir, ...CLEAN_ENV, ...options.env } };
}

/** Starts git for the service. Hooks are off unless `config` names their folder. */
export function startGit(gitDir: string, args: string[], options: GitOptions = {}): ChildProcessWithoutNullStreams {
  const line = commandLine(gitDir, args, options);
  const child = spawn('git', line.args, {
    cwd: options.cwd,
    env: line.env,
    stdio: ['pipe', 'pipe', 'pipe', ...(options.descriptors ?? [])],
    signal: options.signal,
    detached: options.detached,
  }) as ChildProcessWithoutNullStreams;
  // Out of descriptors, Node gives a child no pipes and emits the error later, when the next line has thrown.
  child.on('error', () => {});
  // A git that exits without reading all its input says why in its status.
  child.stdin.on('error', () => {});
  return child;
}

async function runAsChild(gitDir: string, args: string[], options: RunOptions): Promise<Ending> {
  const child = startGit(gitDir, args, options);
  child.stdin.end(options.input);
  const [stdout, stderr, [status]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

export async function runGit(gitDir: string, args: string[], options: RunOptions = {}): Promise<GitResult> {
  const { cwd, descriptors, signal, detached, input = '' } = options;
  const needsChild = cwd || descriptors || signal || detached || typeof input !== 'string';
  const launched = needsChild ? undefined : launchGit(commandLine(gitDir, args, options), input);
  const { status, stdout, stderr } = await (launched ?? runAsChild(gitDir, args, options));
  if (status === 0 || (status !== null && options.answers?.includes(status))) return { status, stdout };
  throw new GitFailure(args[0], stderr.trim(), status);
}

/** Git's output without its final newline. */
export async function gitText(gitDir: string, args: string[], options?: RunOptions): Promise<string> {
  return (await runGit(gitDir, args, options)).stdout.toString().replace(/\n$/, '');
}

export async function gitLines(gitDir: string, args: string[], options?: RunOptions): Promise<string[]> {
  return (await gitText(gitDir, args, options)).split('\n').filter(Boolean);
}

/** The fields of a command that was given `-z`. */
export async function gitFields(gitDir: string, args: string[], options?: RunOptions): Promise<string[]> {
  return (await runGit(gitDir, args, options)).stdout.toString().split('\0').slice(0, -1);
}
