import type { Business } from '../../broker/settings/business.js';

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
