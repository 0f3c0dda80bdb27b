import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Branch } from '../../broker/landing/branches.js';
import { outageOf, projectBusy, projectUnavailable, recordOutage } from '../../broker/settings/outages.js';
import { storedProtection } from '../../broker/settings/projects.js';
import type { GateRunner } from '../../gate/gate-job.js';
import { GitFailure } from '../../git/git-failure.js';
import { runGit } from '../../git/start-git.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { branchTips } from '../projects/protection.js';
import { diskFull } from './disk-full.js';
import { QUEUE_REFS } from './gate-refs.js';
import type { ServedRepository } from './served-repository.js';

const MESSAGE_LENGTH = 1000;

/** Whether a failure says nothing about the repository. */
function isPassing(error: unknown): boolean {
  if (error instanceof Refusal) return true;
  const outOfMeans = ['EMFILE', 'ENFILE', 'EAGAIN', 'ENOMEM'].includes(String((error as NodeJS.ErrnoException).code));
  return outOfMeans || !!diskFull(error) || (error instanceof GitFailure && (error.killed || error.timedOut));
}

/** Takes the project out of service, and returns what its callers are told. */
function takeOutOfService(repository: ServedRepository, cause: string): Refusal {
  const { broker, project, log } = repository;
  const message = cause.slice(0, MESSAGE_LENGTH);
  repository.obstacle = projectUnavailable(project, message);
  if (outageOf(broker, project)?.message !== message) log.error({ project, problem: message }, 'out of service');
  recordOutage(broker, project, message);
  return repository.obstacle;
}

/** For a step without which the project cannot be served. `problem` begins the sentence that reports its failure. */
export async function orOutOfService(
  repository: ServedRepository,
  problem: string,
  step: () => Promise<void>,
): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (isPassing(error)) throw error;
    const cause = error instanceof GitFailure ? error.stderr : (error as Error).message;
    throw takeOutOfService(repository, `${problem}: ${cause}`);
  }
}

function lacksBranch(gitDir: string, { branch, tip }: Branch): string {
  const file = join(gitDir, 'refs', 'heads', branch);
  return `The repository lacks ${branch}, which was at ${tip}. If a copy is under way, let it finish. Otherwise write the id of that commit, or of another that the repository has, into ${file}.`;
}

/**
 * A git that was writing a pin as its repository was moved away makes the pin's folders again, and `mv` would then put
 * the repository back inside them. Nothing is removed if anything else is there.
 */
function removeIfHollow(gitDir: string): void {
  if (!existsSync(join(gitDir, 'refs')) || readdirSync(gitDir).length > 1) return;
  const paths = ['', ...readdirSync(gitDir, { recursive: true, encoding: 'utf8' })];
  const isFolder = (path: string): boolean => !!lstatSync(join(gitDir, path), { throwIfNoEntry: false })?.isDirectory();
  const files = paths.filter((path) => !isFolder(path));
  if (!files.every((file) => file.startsWith(`${QUEUE_REFS}/`))) return;
  for (const file of files) rmSync(join(gitDir, file), { force: true });
  for (const folder of paths.filter(isFolder).toReversed()) rmdirSync(join(gitDir, folder));
}

/**
 * Takes the project out of service unless git can read its set-up and refs, and finds every file of each protected tip.
 * A protected branch that is gone keeps an outage going: git can read a copy long before all of it has arrived.
 */
export async function requireSound(repository: ServedRepository): Promise<void> {
  const { broker, project, gitDir } = repository;
  await orOutOfService(repository, `Git cannot read ${gitDir}`, async () => {
    removeIfHollow(gitDir);
    if (!existsSync(gitDir)) throw takeOutOfService(repository, `${gitDir} is missing.`);
    const found = await branchTips(gitDir);
    const protection = storedProtection(broker, project);
    const branches = broker
      .all<Branch>('SELECT * FROM branches WHERE project = ?', project)
      .filter(({ branch }) => protection && isProtected(protection, branch));
    const gone = branches.find(({ branch, tip }) => tip && !found.has(branch));
    if (gone && outageOf(broker, project)) throw takeOutOfService(repository, lacksBranch(gitDir, gone));
    // A ref that is elsewhere is drift, and `reconcile` needs the project in service.
    const input = branches
      .filter(({ branch, tip }) => found.get(branch) === tip)
      .map(({ tip }) => `${tip}\n`)
      .join('');
    if (input) await runGit(gitDir, ['rev-list', '--objects', '--no-walk', '--quiet', '--stdin'], { input });
  });
}

/** What to throw in place of a failure in the project: `project-busy` or `project-unavailable`, if it comes of either. */
export async function diagnose(repository: ServedRepository, error: unknown): Promise<unknown> {
  if (error instanceof GitFailure && error.timedOut) {
    repository.stall = projectBusy(repository.project, `${error.message.replace(/: $/, '')}.`);
    return repository.stall;
  }
  if (isPassing(error)) return error;
  try {
    await requireSound(repository);
    return error;
  } catch (found) {
    return found instanceof Refusal ? found : error;
  }
}

/** A run that could not be had because the repository is damaged counts as cancelled, so that its landing stays queued. */
export function excusingDamage(repository: ServedRepository, runner: GateRunner): GateRunner {
  return async (job, cancel) => {
    const outcome = await runner(job, cancel);
    if (outcome.state !== 'unavailable') return outcome;
    const isSound = await requireSound(repository).then(
      () => !repository.obstacle,
      () => false,
    );
    return isSound ? outcome : { ...outcome, state: 'cancelled' };
  };
}

function signOf(path: string, withTime: boolean): string {
  try {
    const { ino, ctimeMs, size } = statSync(path);
    return withTime ? `${ino} ${ctimeMs} ${size}` : String(ino);
  } catch {
    return 'none';
  }
}

/** Changes when a part that no landing or small push writes is edited, replaced or removed. It costs no git command. */
export function fingerprintOf({ gitDir }: ServedRepository): string {
  return [
    ...['HEAD', 'config', 'packed-refs', 'objects/pack'].map((part) => signOf(join(gitDir, part), true)),
    ...['objects', 'refs'].map((part) => signOf(join(gitDir, part), false)),
  ].join();
}

/** Changes when git writes a branch whose name has no slash, packs refs, or is refused by a hook. It costs two looks. */
export function stirOf({ gitDir }: ServedRepository): string {
  return `${signOf(gitDir, true)},${signOf(`${gitDir}/refs/heads`, true)}`;
}

/** Why the project is stuck, if its lock or git has missed a deadline and not answered since. */
export function stallOf({ lockLine, stall }: ServedRepository): Refusal | undefined {
  return lockLine.stall ?? stall;
}
