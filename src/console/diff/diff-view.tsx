import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { type CandidateId, taskOf } from '../../protocol/ids.js';
import { useKeys } from '../keys.js';
import { ActButton } from '../parts/act.js';
import { Banner, Pending, Problem } from '../parts/layout.js';
import { connected } from '../service/live.js';
import { type Query, useQuery } from '../service/use-query.js';
import { SavedStore, Store } from '../store.js';
import { Comments } from '../threads/comments.js';
import { useDrafts } from '../threads/drafts.js';
import { placeComments } from '../threads/place-comments.js';
import { useOutages } from '../viewer.js';
import { count } from '../wording.js';
import { LineCounts } from './file-view.js';
import { Files } from './files.js';
import { type Diff, type DiffSource, loadDiff } from './load-diff.js';
import { useReadMarks } from './read-marks.js';

const sideBySide = new SavedStore('side-by-side', false);

/** The round whose diff is on the page, with every file. */
export const shownDiff = new Store<string | null>(null);

function useDiff(source: DiffSource): Query<Diff> & { retry: () => void; loadMore: () => Promise<void> } {
  const [diff, setDiff] = useState<Query<Diff>>({});
  const [tries, setTries] = useState(0);
  const live = connected.use();
  const outages = useOutages().length;
  useEffect(() => {
    if (diff.data) return undefined;
    const stop = new AbortController();
    loadDiff(source, undefined, stop.signal).then(
      (data) => setDiff({ data }),
      (error) => stop.signal.aborted || setDiff({ error }),
    );
    return () => stop.abort();
  }, [live, outages, tries]);
  const whole = !!diff.data && !diff.data.cursor;
  useLayoutEffect(() => {
    shownDiff.set(whole ? source.candidate : null);
    return () => shownDiff.set(null);
  }, [whole]);
  return {
    ...diff,
    retry() {
      setDiff({});
      setTries(tries + 1);
    },
    loadMore: async () => setDiff({ data: await loadDiff(source, diff.data) }),
  };
}

/** Give it a key of its source: a candidate never changes, so its diff is read once. */
export function DiffView({ source, controls }: { source: DiffSource; controls?: ComponentChildren }): VNode {
  const { candidate } = source;
  const task = taskOf(candidate as CandidateId);
  const diff = useDiff(source);
  const { files, totalFiles = 0 } = diff.data ?? {};
  const listed = useQuery('list_threads', { candidate, all: true });
  const drafts = useDrafts(task);
  const marks = useReadMarks(task);
  const comments = useMemo(
    () => placeComments(source, files ?? [], listed.data?.threads ?? [], drafts.all),
    [files, listed.data, drafts],
  );
  const split = sideBySide.use();
  useKeys({ s: () => sideBySide.set(!sideBySide.value) });
  const total = (field: 'added' | 'removed'): number => files?.reduce((sum, file) => sum + file[field], 0) ?? 0;
  const read = files?.filter(marks.has).length;
  const open = listed.data?.threads.filter(({ resolvedBy }) => !resolvedBy).length;
  return (
    <section class="diff" aria-label="The change">
      <header>
        <h2>{files ? `${count(totalFiles, 'file')} changed` : 'The change'}</h2>
        <LineCounts added={total('added')} removed={total('removed')} />
        {!!read && <span class="soft">{read.toLocaleString('en')} read</span>}
        {!!open && <span class="soft">{count(open, 'open thread')}</span>}
        <div class="actions">
          {controls}
          <div class="segments">
            <button type="button" aria-pressed={!split} onClick={() => sideBySide.set(false)}>
              Unified
            </button>
            <button type="button" aria-pressed={split} onClick={() => sideBySide.set(true)}>
              Side by side
            </button>
          </div>
        </div>
      </header>
      {!files && <Pending query={diff} />}
      {diff.error && (
        <button type="button" onClick={diff.retry}>
          Retry loading the change
        </button>
      )}
      {files && listed.error && !listed.data && <Problem error={listed.error} />}
      {files && diff.data?.cursor && (
        <Banner
          tone="warn"
          title={`Only ${count(files.length, 'file')} of ${totalFiles.toLocaleString('en')} are shown`}
          actions={<ActButton act={diff.loadMore}>Load more</ActButton>}
        >
          <p>The change is too large to load at once.</p>
        </Banner>
      )}
      {files && comments.elsewhere.length > 0 && (
        <section class="file elsewhere" aria-label="Comments outside this diff">
          <h3>Comments outside this diff</h3>
          <Comments shown={candidate} comments={comments.elsewhere} />
        </section>
      )}
      {files && totalFiles === 0 && <p class="file-note">Nothing differs.</p>}
      {files && <Files source={source} files={files} comments={comments.inFile} marks={marks} split={split} />}
    </section>
  );
}
