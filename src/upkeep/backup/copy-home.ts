import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import type { Branch } from '../../broker/landing/branches.js';
import { damageIn, readDatabase } from '../../broker/store/database.js';
import type { Candidate } from '../../broker/tasks/candidates.js';
import { copyRefsAndObjects } from '../../git/copy-repository.js';
import { GitFailure } from '../../git/git-failure.js';
import { readCommits } from '../../git/landing-trailers.js';
import { listRefs } from '../../git/refs.js';
import { gitDirOf } from '../../git-socket/repository/bare-repository.js';
import { diskFull } from '../../git-socket/repository/disk-full.js';
import { QUEUE_REFS } from '../../git-socket/repository/gate-refs.js';
import type { Home } from '../../protocol/home.js';
import { branchRef, type CommitId, candidateRef, type RefName } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { copyFiles } from './copy-files.js';
import { entriesOf } from './folders.js';

type Refs = Map<RefName, CommitId>;

/** What is copied another way, or is of use only to the running service. */
const NOT_FROM_HOME =
  /^(landgate\.(db.*|sock|lock.*|url|writers)|repos|logs|scratch|caches|lfs|backup\.json|restoring|replaced-.*|lost\+found)$/;
const NOT_FROM_REPOSITORY = /^(objects|refs|packed-refs.*|gc\.pid|.*\.lock|tmp_.*|landgate-refused.*)$/;
/** After so many, a business file that keeps changing is taken as it was just before the record. */
const MOST_TRIES = 5;

function projectsIn(database: Database.Database, home: Home): string[] {
  const names = database.prepare<[], string>('SELECT name FROM projects').pluck().all();
  return names.filter((name) => existsSync(gitDirOf(home, name)));
}

async function refsOf(home: Home, project: string): Promise<Refs> {
  const listed = await listRefs(gitDirOf(home, project));
  const refs = listed.filter(({ name, symbolic }) => !symbolic && !name.startsWith(`${QUEUE_REFS}/`));
  return new Map(refs.map(({ name, object }) => [name, object]));
}

/** Brings refs that were listed after event `listedAt` up to a record that was copied later still. */
function catchUp(refs: Refs, record: Database.Database, project: string, listedAt: number): void {
  const moved = record.prepare<[string, number], Branch>('SELECT * FROM branches WHERE project = ? AND movedSeq > ?');
  for (const { branch, tip } of moved.iterate(project, listedAt)) {
    if (tip) refs.set(branchRef(branch), tip);
    else refs.delete(branchRef(branch));
  }
  const sql = 'SELECT candidates.* FROM candidates JOIN tasks ON tasks.id = task WHERE project = ?';
  for (const { id, commit } of record.prepare<[string], Candidate>(sql).iterate(project)) {
    refs.set(candidateRef(id), commit);
  }
}

async function copyRepository(
  from: Home,
  to: Home,
  project: string,
  refs: Refs,
  record: Database.Database,
): Promise<void> {
  const [source, target] = [gitDirOf(from, project), gitDirOf(to, project)];
  // A branch that has drifted may no longer lead to the tip that `reconcile` would put back.
  const tips = record.prepare<[string], CommitId>('SELECT "commit" FROM tips WHERE project = ?').pluck().all(project);
  await copyFiles(source, target, NOT_FROM_REPOSITORY);
  await copyRefsAndObjects(source, target, refs, [...(await readCommits(source, tips)).keys()]);
}

/** A repository that git cannot copy is copied file by file, so that what is left of it is kept. Returns the problem. */
async function salvage(from: Home, to: Home, project: string, error: unknown): Promise<Refusal> {
  if (!(error instanceof GitFailure) || diskFull(error)) throw error;
  const [source, target] = [gitDirOf(from, project), gitDirOf(to, project)];
  rmSync(target, { recursive: true, force: true });
  await copyFiles(source, target);
  return new Refusal('home-invalid', `${source} cannot be copied by git: ${error.stderr || error.message}`, {
    next: 'Its files were copied as they are, and the other projects are whole. Look for damage with git fsck.',
    project,
  });
}

/**
 * Copies the settings and the record, and starts again if the business file changed, or a project was removed, between
 * the two. The refs are listed before the record is copied, so that the record knows who pushed every commit in the copy.
 */
async function copyRecord(
  from: Home,
  to: Home,
  live: Database.Database,
): Promise<{ listed: Map<string, Refs>; listedAt: number }> {
  const countRemovals = live.prepare("SELECT count(*) FROM events WHERE kind = 'project.removed'").pluck();
  for (let tries = 1; ; tries++) {
    const removals = countRemovals.get();
    await copyFiles(from.root, to.root, NOT_FROM_HOME);
    const listedAt = Number(live.prepare('SELECT max(seq) FROM events').pluck().get());
    const listed = new Map<string, Refs>();
    for (const project of projectsIn(live, from)) {
      // What fails here is tried again when the repository is copied.
      const refs = await refsOf(from, project).catch(() => undefined);
      if (refs) listed.set(project, refs);
    }
    live.prepare('VACUUM INTO ?').run(to.database);
    const isSettled = readFileSync(from.business).equals(readFileSync(to.business)) && countRemovals.get() === removals;
    if (isSettled || tries === MOST_TRIES) return { listed, listedAt };
    for (const name of entriesOf(to.root)) if (name !== 'backup.json') rmSync(join(to.root, name), { recursive: true });
  }
}

/** Copies a home as of one instant, with no lock, so a service may go on landing. Returns each damaged repository's problem. */
export async function copyHome(from: Home, to: Home): Promise<Refusal[]> {
  const problems: Refusal[] = [];
  const live = readDatabase(from.database);
  let record: Database.Database | undefined;
  try {
    const { listed, listedAt } = await copyRecord(from, to, live);
    record = readDatabase(to.database);
    for (const project of projectsIn(record, from)) {
      try {
        const refs = listed.get(project) ?? (await refsOf(from, project));
        catchUp(refs, record, project, listedAt);
        await copyRepository(from, to, project, refs, record);
      } catch (error) {
        problems.push(await salvage(from, to, project, error));
      }
    }
    await copyFiles(from.logs, to.logs);
    return problems;
  } catch (error) {
    throw damageIn(from.database, error) ?? error;
  } finally {
    record?.close();
    live.close();
  }
}
