/**
 * An SQL expression over a row of `candidates`: the place in the trail of the latest event about its task, or about the
 * task that it is stacked on. While it stays the same, nothing has happened to either.
 */
export const LATEST_NEWS = `max(
  (SELECT coalesce(max(seq), 0) FROM event_subjects WHERE subject = candidates.task),
  (SELECT coalesce(max(seq), 0) FROM event_subjects
    WHERE subject = (SELECT task FROM candidates AS under WHERE under.id = candidates.stackedOn)))`;
