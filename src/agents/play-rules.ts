import { LOOK_AGAIN_MS } from '../broker/decisions/waiting-for-checks.js';
import { applyRules, decisionsForRules, followDecision, projectsWithOpenMerges } from '../broker/rules/follow-rules.js';
import { ANY_EVENT } from '../broker/store/changes.js';
import { ANY_MESSAGE, IN_SERVICE } from '../broker/store/topics.js';
import { candidateById } from '../broker/tasks/candidates.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { measureChanges, measureRefused } from '../git-socket/rules/measure-changes.js';
import { Chore } from './chore.js';

/** Returns whether any decision was open. Time alone can change its answer, as a rule's landings of a day ago drop out. */
async function followRules(repository: Repository): Promise<boolean> {
  const { broker, project, log } = repository;
  const open = decisionsForRules(broker, project);
  if (open.length === 0) return false;
  const rounds = open.flatMap(({ candidate }) => (candidate ? candidateById(broker, candidate) : []));
  // A round that git cannot count is approved by no rule, and goes to people at the deadline.
  const measured = await Promise.all([measureRefused(repository), measureChanges(repository, rounds)]).then(
    () => true,
    (error: unknown) => log.warn({ err: error, project }, 'candidates could not be measured for the rules'),
  );
  for (const decision of open) {
    if (followDecision(broker, decision, !!measured)) await repository.withLock((lock) => applyRules(lock, decision));
  }
  return true;
}

/** Lets the rules resolve what is theirs. All is read from the record, so a restart loses nothing. Returns the way to stop. */
export function playRules(socket: GitSocket): () => Promise<void> {
  const { broker, log } = socket;
  /** One for each project, so that a wait for its lock holds up no other. */
  const chores = new Map<string, Chore>();
  const choreOf = (project: string): Chore => {
    const chore: Chore =
      chores.get(project) ??
      new Chore('the rules', log, async () => {
        const repository = socket.repositories().find((served) => served.project === project);
        if (repository && (await followRules(repository))) chore.wakeIn(LOOK_AGAIN_MS);
      });
    chores.set(project, chore);
    return chore;
  };
  const finder = new Chore('the rules', log, () => {
    for (const project of projectsWithOpenMerges(broker)) choreOf(project).wake();
  });
  const wake = (): void => finder.wake();
  const listening = [ANY_EVENT, ANY_MESSAGE, IN_SERVICE].map((topic) => broker.changes.listen(topic, wake));
  wake();
  return async () => {
    for (const stopListening of listening) stopListening();
    await finder.stop();
    await Promise.all([...chores.values()].map((chore) => chore.stop()));
  };
}
