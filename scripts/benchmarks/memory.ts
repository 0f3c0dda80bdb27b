import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { gitText, runGit, startGit } from '../../src/git/start-git.js';
import type { Figure } from './figure.js';
import { run } from './measure.js';
import { Project } from './project.js';

const FILES = 64;
const FILE_BYTES = 16 * 2 ** 20;
const IDLE_MS = 15_000;
const UNCOMPRESSED = { 'core.compression': '0', 'core.bigFileThreshold': '1m' };

function megabytes(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const kibibytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return (Number(kibibytes) * 1024) / 1e6;
}

function* randomCommit(): Generator<string | Buffer> {
  yield 'commit refs/heads/large\ncommitter Coder <coder@example.com> 1700000000 +0000\ndata 0\nfrom refs/heads/main^0\n';
  for (let file = 0; file < FILES; file++) {
    yield `M 644 inline large/${file}\ndata ${FILE_BYTES}\n`;
    yield randomBytes(FILE_BYTES);
  }
}

/** The service's own process, without the git processes that it starts. */
export function memory(): Promise<Figure[]> {
  return Project.with({}, async (project) => {
    const { service, sample } = project;
    await sleep(IDLE_MS);
    const idle = megabytes(service.pid, 'VmRSS');

    const importer = startGit(sample.gitDir, ['fast-import', '--quiet'], { config: UNCOMPRESSED });
    await Promise.all([pipeline(randomCommit(), importer.stdin), once(importer, 'close')]);
    await runGit(sample.gitDir, ['push', project.remote(), 'large'], { config: UNCOMPRESSED });
    const clone = join(service.folder, 'clone.git');
    await run('git', ['clone', '--quiet', '--bare', project.remote(), clone], { env: service.env });
    const [sent, received] = await Promise.all(
      [sample.gitDir, clone].map((dir) => gitText(dir, ['rev-parse', 'large'])),
    );
    if (sent !== received) throw new Error('The clone does not have what was pushed.');

    const against = (what: string, value: number, budget: number): Figure => {
      return { what, unit: 'MB', value, reference: { name: 'the budget', value: budget }, most: 1 };
    };
    return [
      against('Memory, idle', idle, 120),
      against('Memory, 1 GB pushed and cloned', megabytes(service.pid, 'VmHWM'), 250),
    ];
  });
}
