import { createHash, randomUUID } from 'node:crypto';
import { isRound, type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import type { CommitId } from '../../protocol/ids.js';
import type { Pass } from './pass.js';
import { type Report, reportOn } from './report.js';

const STATUS_NAME = 'landgate';

const digestOf = (...shown: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(shown)).digest('base64url');

/** A forge keeps every status that it is sent, so it is asked first: the last attempt may have got through. */
async function postStatus(
  { forge, repository }: Pass,
  record: PullRecord,
  commit: CommitId,
  { status }: Report,
): Promise<void> {
  const shownStatus = digestOf(commit, status);
  if (record.shownStatus === shownStatus) return;
  updatePull(repository.broker, record, { shownStatus: null });
  const latest = (await forge.statusesOf(commit)).find(({ name }) => name === STATUS_NAME);
  if (latest?.state !== status.state || latest.description !== status.description || latest.url !== (status.url ?? ''))
    await forge.setStatus(commit, { name: STATUS_NAME, ...status });
  updatePull(repository.broker, record, { shownStatus });
}

/** The marker is stored before it is posted, and nobody can guess it. So the first comment that has it is Landgate's own. */
async function postComment(
  { forge, repository: { broker } }: Pass,
  record: PullRecord,
  { comment: text }: Report,
): Promise<void> {
  const shownComment = digestOf(text);
  if (record.shownComment === shownComment) return;
  const { number, marker } = record;
  const marked = (mark: string): string => `<!-- landgate ${mark} -->\n\n${text}\n`;
  const posted = marker && !record.comment ? await forge.commentsOn(number) : [];
  let comment = record.comment ?? posted.find(({ body }) => body.includes(String(marker)))?.id;
  // Until the forge has answered, it may show the old text or the new.
  updatePull(broker, record, { shownComment: null });
  if (!comment || !(await forge.editComment(comment, marked(String(marker))))) {
    // Of a comment that was deleted, someone may have copied the marker.
    const mark = (!comment && marker) || randomUUID();
    updatePull(broker, record, { marker: mark, comment: null });
    comment = await forge.addComment(number, marked(mark));
  }
  updatePull(broker, record, { comment, shownComment });
}

/** The steps that bring the status and the comment up to date. They send nothing if they are. */
export function reportSteps(pass: Pass, record: PullRecord): (() => Promise<void>)[] {
  const { broker } = pass.repository;
  const report = reportOn(broker, record, pass.consoleUrl);
  const commit = record.head ?? (record.task && latestRound(broker, taskById(broker, record.task)).commit);
  if (!report || !commit) return [];
  const comment = (): Promise<void> => postComment(pass, record, report);
  // A status belongs to a commit, and a refused one may have landed, or be another pull request's.
  const { refusal, project } = record;
  if (refusal && (refusal.code === 'nothing-to-land' || isRound(broker, project, commit))) return [comment];
  return [() => postStatus(pass, record, commit, report), comment];
}
