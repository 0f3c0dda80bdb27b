import { taskById } from '../broker/tasks/tasks.js';
import { candidateFacts, candidateOf } from '../broker/views/candidate-facts.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { changeSizes } from '../git-socket/projects/change-sizes.js';
import type { InboxItem } from '../protocol/operations/messages.js';

/** Adds to each item about a candidate what its reader wants to know first. */
export async function withCandidateFacts(socket: GitSocket, viewer: string, items: InboxItem[]): Promise<InboxItem[]> {
  const { broker } = socket;
  const rows = items.map((item) => {
    const candidate = candidateOf(broker, item);
    return { item, candidate, project: candidate && taskById(broker, candidate.task).project };
  });
  const measured = await Promise.all(
    socket.repositories().map((repository) => {
      const wanted = rows.flatMap(({ candidate, project }) => (project === repository.project && candidate) || []);
      return changeSizes(repository, wanted);
    }),
  );
  const sizes = new Map(measured.flatMap((ofProject) => [...ofProject]));
  return rows.flatMap(({ item, candidate }) => {
    if (!candidate) return item;
    // Its project may have been removed while git counted.
    if (!broker.business.projects.has(taskById(broker, candidate.task).project)) return [];
    return { ...item, ...candidateFacts(broker, viewer, candidate, sizes.get(candidate.id)) };
  });
}
