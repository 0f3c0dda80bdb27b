import type { CommitId } from '../../protocol/ids.js';
import type { FollowedThread } from '../../protocol/operations/threads.js';
import { compareVersions } from './compare-versions.js';
import { type FileChange, fileChanges } from './file-changes.js';
import { shownPath } from './file-names.js';
import { HUGE_BYTES } from './file-patches.js';
import { followLine } from './follow-line.js';
import type { Round } from './round.js';

type Followed = FollowedThread['now'];
type Spot = Pick<Followed, 'path' | 'line'>;
type Place = Spot & Pick<FollowedThread, 'side'>;

const QUOTED_CHARACTERS = 300;
const KEPT_PLACES = 5000;

/** Undefined if the versions are too large to compare. */
async function hunksOf(gitDir: string, change: FileChange): Promise<string | undefined> {
  if ([change.before, change.after].some((version) => version && version.bytes > HUGE_BYTES)) return undefined;
  const [compared] = (await compareVersions(gitDir, [change], true)).values();
  return Buffer.from(compared?.hunks ?? '', 'latin1').toString();
}

/** Follows places of a task's rounds into one of them. It compares each pair of versions once. */
class Follower {
  readonly #hunks = new Map<FileChange, string | undefined>();

  constructor(
    private readonly gitDir: string,
    private readonly round: Round,
  ) {}

  async follow(from: Round, place: Place): Promise<Followed> {
    if (place.side === 'new') return this.#between(from.commit, this.round.commit, place);
    const start = { line: place.line, path: await this.#nameInBase(from, place.path) };
    const now = await this.#between(from.base, this.round.base, start);
    if (now.state !== 'unchanged' || from.commit === this.round.commit) return now;
    // The base is as it was, and a comment on it is about its removal: has the author put it back?
    const [then, later] = [
      await this.#between(from.base, from.commit, start),
      await this.#between(this.round.base, this.round.commit, now),
    ];
    return then.state === later.state ? now : { ...now, state: 'changed' };
  }

  /** A comment on the old side of a renamed file may name it by its new path. */
  async #nameInBase(round: Round, path: string): Promise<string> {
    const changes = await fileChanges(this.gitDir, round);
    const before = changes.find(({ name }) => shownPath(name) === path)?.before;
    return before ? shownPath(before.name) : path;
  }

  async #between(base: CommitId, commit: CommitId, { path, line }: Spot): Promise<Followed> {
    const changes = base === commit ? [] : await fileChanges(this.gitDir, { ...this.round, base, commit });
    const change = changes.find(({ before, name }) => shownPath(before?.name ?? name) === path);
    if (!change) return { path, line, state: 'unchanged', was: null };
    const name = shownPath(change.name);
    if (change.before?.object === change.after?.object) return { path: name, line, state: 'unchanged', was: null };
    const state = change.after ? 'changed' : 'gone';
    if (line && !this.#hunks.has(change)) this.#hunks.set(change, await hunksOf(this.gitDir, change));
    const hunks = this.#hunks.get(change);
    if (!line || !hunks) return { path: name, line: null, state, was: null };
    const { line: now, was } = followLine(hunks, line);
    if (was === null && change.after) return { path: name, line: now, state: 'unchanged', was };
    return {
      path: name,
      line: change.after ? now : null,
      state,
      was: was?.slice(0, QUOTED_CHARACTERS).trimEnd() ?? null,
    };
  }
}

/** Rounds never change, and an open page asks again after every event. */
const known = new Map<string, Followed>();

/** Gives each place its `now`: where it is in `round`, and whether it has changed since the round that it is from. */
export async function followPlaces<Found extends Place>(
  gitDir: string,
  round: Round,
  places: [from: Round, place: Found][],
): Promise<(Found & { now: Followed })[]> {
  const follower = new Follower(gitDir, round);
  const followed: (Found & { now: Followed })[] = [];
  for (const [from, place] of places) {
    const key = JSON.stringify([from.base, from.commit, round.base, round.commit, place.path, place.line, place.side]);
    const now = known.get(key) ?? (await follower.follow(from, place));
    if (known.size >= KEPT_PLACES) known.clear();
    known.set(key, now);
    followed.push({ ...place, now });
  }
  return followed;
}
