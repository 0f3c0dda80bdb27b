import { isAskedBy } from '../../broker/reviews/review-rules.js';
import type { Business } from '../../broker/settings/business.js';
import type { Broker } from '../../broker/store/broker.js';
import { oneLine } from '../../protocol/plain-text.js';

const NAMED = 20;

/** What is probably a slip in who may do and see what, though the file is valid. */
export function peopleWarnings({ instances, projects }: Business): string[] {
  const all = [...instances.values()];
  const unknown = all.flatMap(({ name, settings }) =>
    (settings.limits?.projects ?? [])
      .filter((project) => !projects.has(project))
      .map((project) => `instances.${name}.limits.projects names ${project}, which is no project.`),
  );
  const everyoneIsLimited = all.some(({ admin, settings }) => admin && settings.limits?.authority);
  const noAdministrator = 'Every person has limits, so all of them count as administrators. Take the limits off one.';
  return everyoneIsLimited ? [noAdministrator, ...unknown] : unknown;
}

/** The owners in each tip's CODEOWNERS that are no instance and no group with a member. */
export function ownerWarnings({ business, tipOwners }: Broker): string[] {
  const instances = [...business.instances.values()];
  return [...tipOwners].flatMap(([branch, { path, file }]) => {
    if (!file || !business.projects.get(branch.split(':')[0] ?? '')?.codeOwners) return [];
    if (typeof file === 'string') return `${branch}: ${path} ${file}, so nothing can land.`;
    const unknown = [...new Set(file.lines.flatMap(({ owners }) => owners))].filter(
      (owner) => !instances.some((instance) => isAskedBy({ from: [owner], source: path }, instance)),
    );
    const more = unknown.length > NAMED ? ` and ${unknown.length - NAMED} more` : '';
    const named = oneLine(unknown.slice(0, NAMED).join(', '));
    return unknown.length > 0 ? `${branch}: in ${path}, nobody here is ${named}${more}.` : [];
  });
}
