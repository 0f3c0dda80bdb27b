import type Database from 'better-sqlite3';
import type { Decision } from '../../broker/decisions/decisions.js';
import type { Branch } from '../../broker/landing/branches.js';
import type { Landing } from '../../broker/landing/landings.js';
import { settingDigest } from '../../broker/settings/business-record.js';
import { formatOf } from '../../broker/store/database.js';
import type { Quarantine } from '../../broker/tests/quarantines.js';
import { MERGE } from '../../protocol/actions.js';
import { unexplained } from '../../protocol/verification.js';
import type { Replay } from './replay.js';

function checkDecisions(database: Database.Database, replay: Replay): void {
  const sql = 'SELECT id, state, candidate, waiveGate FROM decisions ORDER BY seq';
  const unseen = new Set(replay.decisions.keys());
  for (const { id, state, candidate, waiveGate } of database.prepare<[], Decision>(sql).iterate()) {
    const fault: (problem: string) => never = (problem) => unexplained('record', `${id} ${problem}.`, { decision: id });
    const told = replay.decisions.get(id);
    if (told?.state !== state) fault(`is ${state} in the record, and ${told?.state ?? 'never raised'} in the trail`);
    if ((told.candidate ?? null) !== candidate) fault(`is for ${candidate} in the record, but was not raised for it`);
    if (waiveGate && !told.waiver) fault('waives the gate in the record, and not in the trail');
    if (state === 'consumed' && told.action === MERGE && !told.landedAs) fault('was spent, but nothing landed');
    unseen.delete(id);
  }
  for (const id of unseen) unexplained('record', `${id} is in the trail, and not in the record.`, { decision: id });
}

function checkLandings(database: Database.Database, replay: Replay): void {
  const sql = `SELECT id, decision, "commit" FROM landings WHERE state = 'landed' ORDER BY seq`;
  for (const { id, decision, commit } of database.prepare<[], Landing>(sql).iterate()) {
    if (replay.decisions.get(decision)?.landedAs === commit) continue;
    unexplained('record', `${id} landed as ${commit} in the record, and not in the trail.`, { landing: id, commit });
  }
}

function checkTips(database: Database.Database, replay: Replay): void {
  const rows = database.prepare<[], Branch>('SELECT project, branch, tip FROM branches').all();
  const recorded = new Map(rows.map((row) => [replay.historyOf(row), row.tip]));
  for (const history of replay.branches()) {
    const { project, branch, tip } = history;
    const found = recorded.get(history) ?? null;
    if (found === tip) continue;
    const places = `${found ?? 'no commit'} in the record, and at ${tip ?? 'no commit'} in the trail`;
    unexplained('record', `${branch} of ${project} is at ${places}.`, { project, branch, commit: found });
  }
}

/** This table says which branches are looked at, so an edit of it would hide any commit. */
function checkProjects(database: Database.Database, replay: Replay): void {
  const stored = database.prepare<[string], string>('SELECT protect FROM projects WHERE name = ?').pluck();
  for (const [project, digest] of replay.projects()) {
    const text = stored.get(project);
    if (!text) unexplained('record', `${project} is in the trail, and not in the record.`, { project });
    const protect: string[] = JSON.parse(text);
    if (digest ? digest === settingDigest(protect) : protect.length === 1) continue;
    const listed = protect.join(', ') || 'nothing';
    unexplained('record', `${project} protects ${listed} in the record, and not in the trail.`, { project });
  }
}

/** An edit of these tables would let a test fail, or keep a green past the quarantine that it needed. */
function checkQuarantines(database: Database.Database, { quarantines }: Replay): void {
  for (const row of database.prepare<[], Quarantine>('SELECT * FROM quarantines').iterate()) {
    const told = quarantines.all.get(row.seq);
    const isSame = told?.test === row.test && told.step === row.step && (told.job ?? '') === row.job;
    // A removed project's rows go by its kept name, which is its own with a number.
    if (
      isSame &&
      told.project === row.project.split('~')[0] &&
      told.until === row.until &&
      told.lifted === !!row.liftedAt
    )
      continue;
    unexplained('record', `The quarantine of event ${row.seq} is not in the record as it is in the trail.`, {
      seq: row.seq,
    });
  }
  const stored = database.prepare(
    'SELECT 1 FROM relied_quarantines JOIN quarantines ON seq = quarantine WHERE run = ? AND seq = ?',
  );
  for (const [run, relied] of quarantines.reliedOn) {
    if (!relied.every(({ seq }) => stored.get(run, seq)))
      unexplained('record', `${run} passed only by a quarantine in the trail, and not in the record.`, { run });
  }
}

/** The service acts on its tables, which no hash covers, so they must say what the trail says. */
export function checkTables(database: Database.Database, replay: Replay): void {
  checkDecisions(database, replay);
  checkLandings(database, replay);
  checkTips(database, replay);
  checkProjects(database, replay);
  // A record is verified in the format that it has, and the first had no quarantines.
  if (formatOf(database) > 1) checkQuarantines(database, replay);
}
