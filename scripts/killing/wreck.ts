import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readDatabase } from '../../src/broker/store/database.js';
import { peekRef } from '../../src/git/refs.js';
import { gitDirOf } from '../../src/git-socket/repository/bare-repository.js';
import type { Home } from '../../src/protocol/home.js';
import { branchRef } from '../../src/protocol/ids.js';

/** What a kill can leave half done. */
export const TRACES = ['push', 'gate', 'intent', 'unrecorded-move', 'batch-intent', 'git-lock'] as const;

export type Trace = (typeof TRACES)[number];

/** Reads the home of a killed service. It throws if the record and `main` of `app` differ by more than the open intent. */
export async function examineWreck(home: Home): Promise<Trace[]> {
  const gitDir = gitDirOf(home, 'app');
  const database = readDatabase(home.database);
  const value = (sql: string): unknown => database.prepare(sql).pluck().get();
  const tip = value("SELECT tip FROM branches WHERE branch = 'main'");
  const intended = value("SELECT intent ->> 'to' FROM intents");
  const members = Number(value("SELECT json_array_length(intent, '$.members') FROM intents"));
  const gating = value("SELECT 1 FROM gate_runs WHERE state = 'running'");
  database.close();

  const found = await peekRef(gitDir, branchRef('main'));
  if (found !== tip && found !== intended) throw new Error(`main is at ${found}, and the record says ${String(tip)}.`);
  const seen: Record<Trace, unknown> = {
    push: readdirSync(join(gitDir, 'objects')).some((name) => name.startsWith('tmp_objdir-')),
    gate: gating,
    intent: intended && found === tip,
    'unrecorded-move': found === intended,
    'batch-intent': members > 1,
    'git-lock': readdirSync(join(gitDir, 'refs', 'heads')).some((name) => name.endsWith('.lock')),
  };
  return TRACES.filter((trace) => seen[trace]);
}
