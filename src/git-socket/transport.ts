import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { type Duplex, finished, type Readable } from 'node:stream';
import type { Instance } from '../broker/business.js';
import { runGit, startGit } from '../git/start-git.js';
import { LIMITS } from '../protocol/limits.js';
import { hooksFolder, requireHooks } from './hooks.js';
import { answerHooks } from './push/hook-channel.js';
import { Push } from './push/push.js';
import { UNPACK_FAILED, unpackFailure } from './push/unpack-failure.js';
import type { Repository } from './repository.js';

export interface Exchange {
  /** `advertise` and `request` are the two halves of smart HTTP; a `session` is the whole talk, as over SSH. */
  mode: 'advertise' | 'request' | 'session';
  input?: Readable;
  /** The client's GIT_PROTOCOL. */
  protocol?: string;
}

const MODE_FLAGS = { advertise: ['--stateless-rpc', '--advertise-refs'], request: ['--stateless-rpc'], session: [] };

/** Faults that old tools wrote into commits and trees, and that harm nobody. */
export const HARMLESS = [
  'badDate',
  'badDateOverflow',
  'badEmail',
  'badName',
  'badTimezone',
  'missingEmail',
  'missingNameBeforeEmail',
  'missingSpaceBeforeDate',
  'missingSpaceBeforeEmail',
  'missingTaggerEntry',
  'zeroPaddedDate',
  'zeroPaddedFilemode',
];

const CONFIG = {
  'uploadpack.allowFilter': 'true',
  'uploadpack.allowReachableSHA1InWant': 'true',
  // In quarantine the repository is its own alternate. Listing its refs again would read every candidate's commit.
  'core.alternateRefsCommand': 'true',
  'receive.advertisePushOptions': 'true',
  'receive.autogc': 'false',
  'receive.fsckObjects': 'true',
  'receive.hideRefs': 'refs/candidates',
  'receive.maxInputSize': String(LIMITS.pushBytes),
  ...Object.fromEntries(HARMLESS.map((fault) => [`receive.fsck.${fault}`, 'ignore'])),
};

const FLUSH = Buffer.from('0000');
const REMEMBERED_BYTES = 16_384;

export function packet(text: string): Buffer {
  return Buffer.from((Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text);
}

function connect(child: ChildProcessWithoutNullStreams, input: Readable | undefined): void {
  child.stderr.resume();
  if (!input) return void child.stdin.end();
  // A git that has stopped reading still has an answer, and the client takes that only once it has sent everything.
  input.pipe(child.stdin).on('close', () => input.resume());
  finished(input, { writable: false }, () => child.stdin.end());
}

/** When the reader goes away, git is either left to `finish` unheard, or made to `stop` at its next write. */
function outputOf(child: ChildProcessWithoutNullStreams, unread: 'stop' | 'finish'): AsyncGenerator<Buffer> {
  // A generator starts only when it is first read, which is too late to hear that git could not be started.
  const ended = once(child, 'close');
  ended.catch(() => {});
  return (async function* () {
    try {
      yield* child.stdout.iterator({ destroyOnReturn: unread === 'stop' });
    } finally {
      child.stdout.resume();
    }
    await ended;
  })();
}

async function* wholeOutput(gitDir: string, args: string[]): AsyncGenerator<Buffer> {
  yield (await runGit(gitDir, args, { config: CONFIG })).stdout;
}

/** Git's side of a clone or fetch, streamed. */
export function uploadPack({ gitDir }: Repository, { mode, input, protocol }: Exchange): AsyncGenerator<Buffer> {
  const child = startGit(gitDir, ['upload-pack', '--strict', ...MODE_FLAGS[mode], gitDir], {
    config: CONFIG,
    env: { GIT_PROTOCOL: protocol },
  });
  connect(child, input);
  return outputOf(child, 'stop');
}

/** Passes git's output on. Where no hook was called, it puts the refusal before the last flush, in the band for messages. */
async function* withUnpackRefusal(
  output: AsyncGenerator<Buffer>,
  push: Push,
  done: Promise<void>,
): AsyncGenerator<Buffer> {
  let said = '';
  let failed = false;
  let held = false;
  for await (const chunk of output) {
    if (held) yield FLUSH;
    if (!failed && !push.heard) {
      said = said.slice(-REMEMBERED_BYTES) + chunk.toString();
      failed = UNPACK_FAILED.test(said);
    }
    held = failed && chunk.subarray(-FLUSH.length).equals(FLUSH);
    yield held ? chunk.subarray(0, -FLUSH.length) : chunk;
  }
  await done;
  const text = failed && push.refuse(unpackFailure(said));
  if (text && held && said.includes('\u0001')) yield packet(`\u0002${text}\n`);
  if (held) yield FLUSH;
}

/** Git's side of a push, streamed. The hooks get a descriptor on which only this service listens. */
export function receivePack(
  repository: Repository,
  caller: () => Instance,
  { mode, input }: Exchange,
): AsyncGenerator<Buffer> {
  const { gitDir, writers, log } = repository;
  const args = ['receive-pack', ...MODE_FLAGS[mode], gitDir];
  requireHooks(repository);
  if (mode === 'advertise') return wholeOutput(gitDir, args);
  const push = new Push(repository, caller);
  const child = startGit(gitDir, args, {
    config: { ...CONFIG, 'core.hooksPath': hooksFolder(gitDir) },
    env: { LANDGATE_HOOK_FD: '3' },
    descriptors: ['pipe', writers.descriptor],
  });
  connect(child, input);
  const done = answerHooks(child.stdio[3] as Duplex, (call) => push.answer(call))
    .finally(() => push.finish())
    .catch((error: unknown) => log.warn({ err: error }, 'a push ended badly'));
  // A receive-pack that dies of SIGPIPE leaves what it has received on the disk.
  return withUnpackRefusal(outputOf(child, 'finish'), push, done);
}
