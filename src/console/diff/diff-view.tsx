import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { VerdictView } from '../../protocol/views.js';
import { useKeys } from '../keys.js';
import { ActButton } from '../parts/act.js';
import { Banner, Pending } from '../parts/layout.js';
import { connected } from '../service/live.js';
import type { Query } from '../service/use-query.js';
import { SavedStore } from '../store.js';
import { useOutages } from '../viewer.js';
import { count } from '../wording.js';
import type { PatchedFile } from './attach-patches.js';
import type { ShownComment } from './comments.js';
import { openDraft, type Place, useDrafts } from './drafts.js';
import { FileList } from './file-list.js';
import { expectedHeight, FileView, LINE_PIXELS, LineCounts } from './file-view.js';
import { type Diff, type DiffSource, loadAsText, loadDiff } from './load-diff.js';
import { NearView } from './near-view.js';
import type { Highlight } from './tokens.js';

const sideBySide = new SavedStore('side-by-side', false);

/** A diff up to this size is drawn whole, so that the browser's own search finds every line. */
const EAGER_LINES = 1500;

interface DiffViewProps {
  source: DiffSource;
  verdicts: VerdictView[];
  /** Whether the viewer can start comments. */
  open: boolean;
  controls?: ComponentChildren;
}

function Files({ source, verdicts, open, loaded }: DiffViewProps & { loaded: PatchedFile[] }): VNode {
  const { candidate, since } = source;
  const [asText, setAsText] = useState<Map<string, PatchedFile>>(new Map());
  const files = useMemo(() => loaded.map((file) => asText.get(file.path) ?? file), [loaded, asText]);
  const heights = useMemo(() => files.map(expectedHeight), [files]);
  const [folded, setFolded] = useState<string[]>([]);
  const [filter, setFilter] = useState('');
  const [highlight, setHighlight] = useState<Highlight>();
  useEffect(() => void import('./highlight.js').then((module) => setHighlight(() => module.highlight)), []);
  const split = sideBySide.use();
  const drafts = useDrafts(candidate);

  const column = useRef<HTMLDivElement>(null);
  const jump = (index: number): void => column.current?.children[index]?.scrollIntoView();
  const step = (by: 1 | -1): void => {
    const sections = [...(column.current?.children ?? [])];
    const edge = sections[0] ? Number.parseFloat(getComputedStyle(sections[0]).scrollMarginTop) : 0;
    const beyond = (section: Element): boolean => (section.getBoundingClientRect().top - edge) * by > 2;
    jump(by > 0 ? sections.findIndex(beyond) : sections.findLastIndex(beyond));
  };
  useKeys({ j: () => step(1), k: () => step(-1) });

  // Between two rounds, the old side is not the base, which is what a comment's old line numbers count in.
  const sides: Place['side'][] = !open ? [] : since ? ['new'] : ['old', 'new'];
  const given = verdicts
    .filter((verdict) => verdict.candidate === candidate && !verdict.carriedFrom)
    .flatMap((verdict) => verdict.comments.map((comment): ShownComment => ({ ...comment, author: verdict.instance })));
  const comments = [...given, ...drafts].filter((comment) => !since || comment.side === 'new');

  const sections = useMemo(() => {
    const eager = heights.reduce((sum, height) => sum + height, 0) <= EAGER_LINES * LINE_PIXELS;
    const startComment = (place: Place): void => openDraft(candidate, place);
    const drawFile = (file: PatchedFile): VNode => {
      const { path } = file;
      const here = comments.filter((comment) => comment.path === path);
      const showAsText = async (): Promise<void> => {
        const text = await loadAsText(source, file);
        setAsText((all) => new Map(all).set(path, text));
      };
      return (
        <FileView
          file={file}
          context={{ candidate, path, split, highlight, comments: here, sides, startComment }}
          eager={eager}
          folded={folded.includes(path)}
          fold={() => setFolded((all) => (all.includes(path) ? all.filter((other) => other !== path) : [...all, path]))}
          showAsText={showAsText}
        />
      );
    };
    return (
      <div class="files" ref={column}>
        {files.map((file, index) => (
          <NearView key={file.path} always={eager} estimate={heights[index] ?? 0} draw={() => drawFile(file)} />
        ))}
      </div>
    );
  }, [files, folded, split, highlight, open, JSON.stringify(comments)]);

  return (
    <div class="diff-body">
      {files.length > 1 && <FileList files={files} filter={filter} setFilter={setFilter} jump={jump} />}
      {sections}
    </div>
  );
}

/** Give it a key of its source: a candidate never changes, so its diff is read once. */
export function DiffView(props: DiffViewProps): VNode {
  const [diff, setDiff] = useState<Query<Diff>>({});
  const live = connected.use();
  const outages = useOutages().length;
  useEffect(() => {
    if (diff.data) return undefined;
    const stop = new AbortController();
    loadDiff(props.source, undefined, stop.signal).then(
      (data) => setDiff({ data }),
      (error) => stop.signal.aborted || setDiff({ error }),
    );
    return () => stop.abort();
  }, [live, outages]);
  const split = sideBySide.use();
  useKeys({ s: () => sideBySide.set(!sideBySide.value) });
  const { files, totalFiles = 0 } = diff.data ?? {};
  const loadMore = async (): Promise<void> => setDiff({ data: await loadDiff(props.source, diff.data) });
  const partial = files && diff.data?.cursor && (
    <Banner
      tone="warn"
      title={`Only ${count(files.length, 'file')} of ${totalFiles.toLocaleString('en')} are shown`}
      actions={<ActButton act={loadMore}>Load more</ActButton>}
    >
      <p>The change is too large to load at once.</p>
    </Banner>
  );
  const total = (field: 'added' | 'removed'): number => files?.reduce((sum, file) => sum + file[field], 0) ?? 0;
  return (
    <section class="diff" aria-label="The change">
      <header>
        <h2>{files ? `${count(totalFiles, 'file')} changed` : 'The change'}</h2>
        <LineCounts added={total('added')} removed={total('removed')} />
        <div class="actions">
          {props.controls}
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
      {files && totalFiles === 0 && <p class="file-note">Nothing differs.</p>}
      {partial}
      {files && <Files {...props} loaded={files} />}
    </section>
  );
}
