import type { TaskView, VerdictView } from './views.js';

/** The verdicts in force, each request for changes after those that its giver made before it and never took back. */
export function standingVerdicts({
  verdicts,
  pastVerdicts,
}: Pick<TaskView, 'verdicts' | 'pastVerdicts'>): VerdictView[] {
  return verdicts.flatMap((latest) => {
    if (latest.verdict === 'approve') return latest;
    const earlier = pastVerdicts.filter(({ instance }) => instance === latest.instance);
    const ended = earlier.findLastIndex(({ verdict, dismissedBy }) => verdict === 'approve' || dismissedBy);
    return [...earlier.slice(ended + 1), latest];
  });
}
