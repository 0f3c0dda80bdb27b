import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import Database from 'better-sqlite3';
import { hashEvent, type StoredEvent } from '../../src/broker/store/trail.js';
import { Checkout, scratchFolder } from '../support/team.js';

/** A copy of a stopped home, to be meddled with as someone with write access could. */
export function copyOfHome(root: string) {
  const folder = join(scratchFolder(), 'home');
  // A gate run's scratch folder is removed in the background, also after a stop.
  const filter = (path: string) => !/^(landgate\.(sock|writers)|scratch)$/.test(relative(root, path));
  cpSync(root, folder, { recursive: true, filter });
  return { folder, bare: new Checkout(join(folder, 'repos', 'app.git')) };
}

export function hashAnew(database: Database.Database) {
  let previous = '';
  const store = database.prepare('UPDATE events SET hash = ? WHERE seq = ?');
  for (const event of database.prepare<[], StoredEvent>('SELECT * FROM events ORDER BY seq').all()) {
    previous = hashEvent(previous, event);
    store.run(previous, event.seq);
  }
}

/** Runs SQL on a home's record, with the triggers that guard it dropped. A forger also mends the hash chain. */
export function editRecord(folder: string, sql: string, { forge = false } = {}) {
  const database = new Database(join(folder, 'landgate.db'));
  database.pragma('foreign_keys = OFF');
  database.transaction(() => {
    const triggers = database.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'trigger'");
    for (const name of triggers.pluck().all()) database.exec(`DROP TRIGGER ${name}`);
    database.exec(sql);
    if (forge) hashAnew(database);
  })();
  database.close();
}

/** Puts a commit on a branch of a bare repository, with the hooks off. */
export async function commitByHand(bare: Checkout, message: string, branch = 'main') {
  const commit = await bare.git('commit-tree', 'main^{tree}', '-p', 'main', '-m', message);
  await moveByHand(bare, commit, branch);
  return commit;
}

export function moveByHand(bare: Checkout, commit: string, branch = 'main') {
  return bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', `refs/heads/${branch}`, commit);
}
