import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { DecisionView, LandingView } from '../../src/protocol/views.js';
import type { ServiceConnection } from './service-connection.js';

/** What the service has acknowledged about one change. */
export interface Receipt {
  task: string;
  candidate: string;
  commit: string;
  /** The text of each file that it writes. */
  files: Record<string, string>;
  verdict: 'approve' | 'changes';
  decision: string;
  decisionState: DecisionView['state'];
  resolvedBy: string;
  landing?: LandingView;
  /** The commit that it landed as; null for a change that must never land. */
  landedAs: string | null;
}

/** What the agents and the administrator share. */
export interface Scene {
  line: ServiceConnection;
  env: NodeJS.ProcessEnv;
  /** The service's repository, and the one in which the agents commit. */
  served: string;
  source: string;
  tokens: Map<string, string>;
  receipts: Receipt[];
  /** When the last `git gc --prune=now` ended, by `performance.now()`; Infinity while one runs. */
  prunedAt: number;
  /** How often such a prune made a push or a gate run fail, which was then tried again. */
  setbacks: number;
}

export async function git(env: NodeJS.ProcessEnv, gitDir: string, args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)('git', ['--git-dir', gitDir, ...args], { env, maxBuffer: 2 ** 30 });
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout.trim();
}

/** Writes one commit for each set of files, and gives the last. */
export function commitAll(
  { env, source }: Pick<Scene, 'env' | 'source'>,
  ref: string,
  base: string | undefined,
  commits: Record<string, string>[],
): Promise<string> {
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const stream = commits.flatMap((files, index) => [
    `commit ${ref}\nmark :1\ncommitter coder <coder@example.com> now\n`,
    data(`Write ${Object.keys(files).join(', ')}`),
    base && index === 0 ? `from ${base}\n` : '',
    ...Object.entries(files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`),
  ]);
  const args = ['-c', 'core.fsync=none', 'fast-import', '--quiet', '--force', '--date-format=now'];
  return git(env, source, args, `${stream.join('')}\nget-mark :1\n`);
}
