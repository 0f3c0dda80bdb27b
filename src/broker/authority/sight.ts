export interface Viewer {
  /** The only projects that it can see, by its limits and its owner's; undefined for all. Ask `maySee`. */
  projects: string[] | undefined;
}

/** For what the service does by itself, and for an instance that is gone, whose words could be about any project. */
export const SEES_ALL: Viewer = { projects: undefined };

/** The one rule of who may see a project: for git, operations, the trail, messages, logs and metrics alike. */
export function maySee({ projects }: Viewer, project: string): boolean {
  return projects?.includes(project) ?? true;
}

export function seesAllOf(viewer: Viewer, other: Viewer): boolean {
  return other.projects?.every((project) => maySee(viewer, project)) ?? !viewer.projects;
}

export function shareAProject(one: Viewer, other: Viewer): boolean {
  return seesAllOf(one, other) || (one.projects?.some((project) => maySee(other, project)) ?? true);
}

/** What decides who may see a task, decision, landing or the like. */
export interface Belonging {
  project: string | null;
  /** Set where an instance could have written of any project that it sees: in a run's log, or a raise that names none. */
  author: string | null;
}

export function maySeeMatter(
  { instances }: { instances: ReadonlyMap<string, Viewer> },
  viewer: Viewer,
  { project, author }: Belonging,
): boolean {
  if (project !== null && !maySee(viewer, project)) return false;
  return author === null || seesAllOf(viewer, instances.get(author) ?? SEES_ALL);
}

export function projectsSeenBy({ projects }: { projects: ReadonlyMap<string, unknown> }, viewer: Viewer): string[] {
  return [...projects.keys()].filter((project) => maySee(viewer, project));
}
