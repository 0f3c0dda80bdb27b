import { existsSync } from 'node:fs';
import type Database from 'better-sqlite3';
import { damageIn, readDatabase } from '../../broker/store/database.js';
import { branchTips } from '../../git-socket/projects/protection.js';
import { gitDirOf } from '../../git-socket/repository/bare-repository.js';
import { findCommit } from '../../git/find-commits.js';
import { GitFailure } from '../../git/git-failure.js';
import { peekBranchNames } from '../../git/ref-names.js';
import { isSymbolic } from '../../git/refs.js';
import { type Home, homeAt } from '../../protocol/home.js';
import { branchRef, type CommitId } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { headText, type TrailHead, unexplained } from '../../protocol/verification.js';
import { checkLandingCommits, reportDrift } from './check-branch.js';
import { checkChain, checkHead } from './check-chain.js';
import { checkTables } from './check-tables.js';
import { PolicyReplay } from './policy-replay.js';
import { type BranchHistory, type Exception, Replay } from './replay.js';

interface VerifiedBranch {
  project: string;
  branch: string;
  tip: CommitId | null;
  landings: number;
  /** Those of the landings that a green run covers. */
  gated: number;
  exceptions: Exception[];
  /** Where the ref is, if the service has moved it past the end of what was checked. */
  movingTo?: CommitId | null;
}

interface Verification {
  ok: true;
  events: number;
  head: string;
  branches: VerifiedBranch[];
}

interface Sighting {
  history: BranchHistory;
  found: CommitId | null;
  /** Whether the record has, or is about to have, a move to there that came after the last event read. */
  inMotion: boolean;
}

function isInMotion(
  live: Database.Database,
  { project, branch }: BranchHistory,
  to: string | null,
  after: number,
): boolean {
  const sql = `SELECT 1 FROM intents WHERE project = :project AND intent ->> 'branch' = :branch AND intent ->> 'to' IS :to
    UNION ALL SELECT 1 FROM events WHERE seq > :after AND kind IN ('landing.landed', 'branch.adopted', 'branch.created', 'branch.reconciled')
      AND body ->> 'project' = :project AND body ->> 'branch' = :branch AND body ->> 'commit' IS :to`;
  return live.prepare(sql).get({ project, branch, to, after }) !== undefined;
}

function unreadable(project: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof GitFailure)) throw error;
    return unexplained('branch', `The repository of ${project} cannot be read: ${error.message}`, { project });
  };
}

/** The service may go on landing meanwhile, so a ref that is ahead of the replay is looked up in the record as it is now. */
async function sightBranches(
  home: Home,
  live: Database.Database,
  replay: Replay,
  head: TrailHead,
  projects: [string, string][],
): Promise<Sighting[]> {
  const sightings: Sighting[] = [];
  for (const [project, patterns] of projects.filter(([name]) => replay.projects().has(name))) {
    const gitDir = gitDirOf(home, project);
    if (!existsSync(gitDir)) unexplained('branch', `The repository of ${project} is missing: ${gitDir}.`, { project });
    const tips = await branchTips(gitDir).catch(unreadable(project));
    const protect: string[] = JSON.parse(patterns);
    const recorded = replay.branches().flatMap((history) => (history.project === project ? history.branch : []));
    const names = [...recorded, ...tips.keys(), ...(await peekBranchNames(gitDir))];
    for (const branch of new Set(names.filter((name) => isProtected({ protect }, name)))) {
      if (isSymbolic(gitDir, branchRef(branch))) {
        const next = `A person runs: landgate reconcile ${project} ${branch}`;
        unexplained('branch', `${branch} of ${project} was made a symbolic ref.`, { project, branch, next });
      }
      const history = replay.historyOf({ project, branch });
      const found = tips.get(branch) ?? null;
      sightings.push({ history, found, inMotion: found !== history.tip && isInMotion(live, history, found, head.seq) });
    }
  }
  return sightings;
}

function exceptionsOf({ exceptions, landings }: BranchHistory): Exception[] {
  const excused = landings.flatMap(({ seq, commit, quarantines }) =>
    quarantines.map(
      ({ by, test, reason }): Exception => ({ kind: 'quarantined', seq, by, commit, reason: `${test}: ${reason}` }),
    ),
  );
  return [...exceptions, ...excused].sort((one, other) => one.seq - other.seq);
}

async function verify(home: Home, database: Database.Database, kept: TrailHead | undefined): Promise<Verification> {
  const [replay, policies] = [new Replay(), new PolicyReplay()];
  const { head, projects } = database.transaction(() => {
    const end = checkChain(database, (event) => {
      replay.hear(event);
      policies.hear(event);
    });
    if (kept) checkHead(database, kept, 'The given head');
    checkTables(database, replay);
    policies.checkRules(database);
    const rows = database.prepare<[], [string, string]>('SELECT name, protect FROM projects ORDER BY name');
    return { head: end, projects: rows.raw().all() };
  })();

  const branches: VerifiedBranch[] = [];
  for (const { history, found, inMotion } of await sightBranches(home, database, replay, head, projects)) {
    const { project, branch, tip, landings } = history;
    const gitDir = gitDirOf(home, project);
    await checkLandingCommits(database, gitDir, history).catch(unreadable(project));
    await policies.checkLandings(gitDir, history).catch(unreadable(project));
    if (found !== tip && !inMotion) await reportDrift(gitDir, history, found, replay).catch(unreadable(project));
    if (tip && !(await findCommit(gitDir, tip))) {
      unexplained('branch', `The repository of ${project} lacks ${tip}, the tip of ${branch}.`, { project, branch });
    }
    const counts = { landings: landings.length, gated: landings.filter(({ runs }) => runs.length > 0).length };
    const exceptions = exceptionsOf(history);
    branches.push({ project, branch, tip, ...counts, exceptions, ...(inMotion && { movingTo: found }) });
  }
  return { ok: true, events: head.seq, head: headText(head), branches };
}

/**
 * Checks a home, or a backup, and refuses with `verify-failed` at the first thing that is not explained. It only reads
 * and takes no lock, so it can run beside a service. `kept` is a head of the trail from an earlier time.
 */
export async function verifyHome(folder: string, kept?: TrailHead): Promise<Verification> {
  const home = homeAt(folder);
  const database = readDatabase(home.database);
  try {
    return await verify(home, database, kept);
  } catch (error) {
    throw damageIn(home.database, error) ?? error;
  } finally {
    database.close();
  }
}
