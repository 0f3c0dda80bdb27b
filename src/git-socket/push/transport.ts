import { type Duplex, finished, type Readable } from 'node:stream';
import type { Instance } from '../../broker/settings/business.js';
import type { GitProcess } from '../../git/git-process.js';
import { gcIsRunning } from '../../git/secure-commits.js';
import { runGit, startGitInTurn } from '../../git/start-git.js';
import { DEADLINES, LIMITS } from '../../protocol/limits.js';
import { hooksFolder, requireHooks } from '../repository/hooks.js';
import type { Repository } from '../repository/repository.js';
import { answerHooks } from './hook-channel.js';
import { openPushesOf } from './open-pushes.js';
import { Push } from './push.js';
import { clearQuarantineAfter } from './quarantines.js';
import { UNPACK_FAILED, unpackFailure } from './unpack-failure.js';

export interface Exchange {
  /** `advertise` and `request` are the two halves of smart HTTP; a `session` is the whole talk, as over SSH. */
  mode: 'advertise' | 'request' | 'session';
  input?: () => Readable;
  /** The client's GIT_PROTOCOL. */
  protocol?: string;
  /** Aborts when the client's connection has closed. */
  gone: AbortSignal;
  /** Closes that connection. */
  hangUp(this: void): void;
}

export interface Transfer {
  output: AsyncIterable<Buffer> | Buffer[];
  /** Settles when git has gone. */
  ended: Promise<unknown>;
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

const transferConfig = (): Record<string, string> => ({
  'transfer.hideRefs': 'refs/queue',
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
});

const FLUSH = Buffer.from('0000');
const REMEMBERED_BYTES = 16_384;

export function packet(text: string): Buffer {
  return Buffer.from((Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text);
}

function connect(git: GitProcess, input: Readable | undefined): void {
  if (!input) return void git.stdin.end();
  // A git that has stopped reading still has an answer, and the client takes that only once it has sent everything.
  input.pipe(git.stdin).on('close', () => input.resume());
  finished(input, { writable: false }, () => git.stdin.end());
}

/** When the reader goes away, git is left to finish unheard. */
async function* outputOf(git: GitProcess): AsyncGenerator<Buffer> {
  try {
    yield* git.stdout.iterator({ destroyOnReturn: false });
  } finally {
    git.stdout.resume();
  }
  await git.ended;
}

async function advertise(gitDir: string, args: string[], protocol?: string): Promise<Transfer> {
  const { stdout } = await runGit(gitDir, args, { config: transferConfig(), env: { GIT_PROTOCOL: protocol } });
  return { output: [stdout], ended: Promise.resolve() };
}

/** Git's side of a clone or fetch, streamed. While git works it sends a sign of life, so silence means a stall. */
export async function uploadPack({ gitDir }: Repository, exchange: Exchange): Promise<Transfer> {
  const { mode, input, protocol, gone, hangUp } = exchange;
  const args = ['upload-pack', '--strict', ...MODE_FLAGS[mode], gitDir];
  if (mode === 'advertise') return advertise(gitDir, args, protocol);
  const git = await startGitInTurn(gitDir, args, {
    config: transferConfig(),
    env: { GIT_PROTOCOL: protocol },
    signal: gone,
    silence: { seconds: DEADLINES.idleTransfer, hangUp },
  });
  connect(git, input?.());
  return { output: outputOf(git), ended: git.ended };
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
export async function receivePack(
  repository: Repository,
  caller: () => Instance,
  { mode, input, gone, hangUp }: Exchange,
): Promise<Transfer> {
  const { gitDir, writers, log } = repository;
  const args = ['receive-pack', ...MODE_FLAGS[mode], gitDir];
  requireHooks(repository);
  const [pusher, openPushes] = [caller().name, openPushesOf(repository)];
  await openPushes.begin(pusher);
  if (mode === 'advertise') return advertise(gitDir, args);
  const push = new Push(repository, caller);
  let inHook = false;
  const git = await startGitInTurn(gitDir, args, {
    config: {
      ...transferConfig(),
      'core.hooksPath': hooksFolder(gitDir),
      // A gc that is under way would prune loose objects that arrive after it has listed the refs. It spares a new pack.
      ...(gcIsRunning(gitDir) && { 'receive.unpackLimit': '1' }),
    },
    env: { LANDGATE_HOOK_FD: '3' },
    descriptors: ['pipe', writers.descriptor],
    silence: { seconds: DEADLINES.idleTransfer, excused: () => inHook, hangUp },
    // Once it runs, a push whose client has gone is left to end by itself, which clears its quarantine.
    unwanted: gone,
  });
  const warn = (error: unknown): void => log.warn({ err: error }, 'a push ended badly');
  clearQuarantineAfter(git, gitDir).catch(warn);
  connect(git, input?.());
  gone.addEventListener('abort', () => git.stdout.resume());
  const done = answerHooks(git.stdio[3] as Duplex, (call) => {
    inHook = true;
    return push.answer(call).finally(() => {
      inHook = false;
    });
  })
    .finally(() => push.finish())
    .catch(warn);
  openPushes.follow(
    pusher,
    done.then(() => push.heard),
  );
  return { output: withUnpackRefusal(outputOf(git), push, done), ended: git.ended };
}
