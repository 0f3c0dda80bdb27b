/** How many projects the patrol looks at in each beat, besides those that show a sign of change. */
export const PATROL = { projectsPerBeat: 10 };

/** Gives each beat of the patrol its share of the projects, so that its cost does not grow with their number. */
export class PatrolTurns {
  #next = 0;

  /** Those whose turn has come: all of them, if there are few. */
  take<Project>(all: Project[]): Set<Project> {
    const first = this.#next < all.length ? this.#next : 0;
    this.#next = first + PATROL.projectsPerBeat;
    return new Set([...all, ...all].slice(first, this.#next));
  }
}
