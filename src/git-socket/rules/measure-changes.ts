import { createHash } from 'node:crypto';
import type { Candidate } from '../../broker/tasks/candidates.js';
import { measure } from '../projects/change-sizes.js';
import type { Repository } from '../repository/repository.js';

const AT_ONCE = 100;

/** Has git count those of the candidates that it has not counted yet. */
export async function measureChanges({ broker, gitDir }: Repository, candidates: Candidate[]): Promise<void> {
  const fresh = candidates.filter(({ id }) => !broker.one('SELECT 1 FROM change_sizes WHERE candidate = ?', id));
  while (fresh.length > 0) {
    const some = fresh.splice(0, AT_ONCE);
    const measured = await measure(gitDir, some);
    broker.atomically(() => {
      for (const [index, { size, binary, results }] of measured.entries()) {
        const digest = createHash('sha256').update(results.join('\0')).digest('base64url');
        const lines = binary ? null : size.added + size.removed;
        broker.run('INSERT OR IGNORE INTO change_sizes VALUES (?, ?, ?)', some[index]?.id, lines, digest);
      }
    });
  }
}

/** A rule knows refused work that comes back in new commits by its digest. */
export function measureRefused(repository: Repository): Promise<void> {
  const sql = `SELECT candidates.* FROM (SELECT id FROM refused_tasks WHERE project = ?
      UNION SELECT id FROM tasks WHERE state = 'open' AND project = ? AND held) AS stopped
    CROSS JOIN candidates ON task = stopped.id WHERE candidates.id NOT IN (SELECT candidate FROM change_sizes)`;
  const { broker, project } = repository;
  return measureChanges(repository, broker.all(sql, project, project));
}
