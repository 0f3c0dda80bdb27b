import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { NUL_NOTE } from '../../git/reading/notes.js';
import { printable } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { Comments } from '../threads/comments.js';
import type { PatchedFile } from './attach-patches.js';
import { BlockView, type FileContext, isOn } from './block-view.js';
import { blocksOf, type Context, mayGoOn } from './blocks.js';
import { Images, isImage } from './images.js';
import { NearView } from './near-view.js';

/** As in diff.css. */
export const LINE_PIXELS = 20;
export const FRAME_PIXELS = 40;
const HUNK_PIXELS = 26;
const NOTE_PIXELS = 53;

/** Up to this many lines are drawn whole, so that the browser's own search finds each. */
export const EAGER_LINES = 1500;
const AROUND_A_COMMENT = 3;

/** Whether the file can have lines that its patch leaves out. */
export function hasContext(file: PatchedFile): boolean {
  const isText = !file.binary && (file.kind === 'file' || file.kind === 'executable');
  const isPicture = isImage(file) && file.added + file.removed === 0;
  return isText && !isPicture && (file.status === 'modified' || file.status === 'renamed');
}

/** Exact unless lines wrap, so that the page keeps its length as files are drawn. */
export function expectedHeight(file: PatchedFile): number {
  const hunks = file.patch.split('\n@@ ').slice(1);
  const lines = hunks.reduce((sum, hunk) => sum + (hunk.match(/\n[-+ ]/g)?.length ?? 0), 0);
  const bars = hunks.length + Number(hasContext(file) && mayGoOn(file.patch));
  return FRAME_PIXELS + bars * HUNK_PIXELS + (lines * LINE_PIXELS || NOTE_PIXELS);
}

export interface FileLinesProps {
  file: PatchedFile;
  context: FileContext;
  /** What the reader has asked to see around the hunks. */
  around: Context;
  eager: boolean;
  showAsText: () => Promise<void>;
}

function Note({ file, context, showAsText }: FileLinesProps): VNode {
  const hidden = file.binary && file.note?.includes(NUL_NOTE);
  const note = isImage(file) ? file.note?.replace(NUL_NOTE, '') : file.note;
  return (
    <p class="file-note">
      {printable(note ?? 'No line changed.')}{' '}
      {hidden && (
        <ActButton class="small" act={showAsText}>
          Show as text
        </ActButton>
      )}
      {file.binary && !hidden && <code>landgate review file {context.source.candidate} PATH</code>}
    </p>
  );
}

export function FileLines(props: FileLinesProps): VNode {
  const { file, context, around } = props;
  const blocks = useMemo(() => blocksOf(file.patch, hasContext(file) ? around : undefined), [file, around]);
  const lines = useMemo(() => blocks.flatMap((block) => block.lines), [blocks]);
  const loose = context.comments.filter((comment) => !lines.some((line) => isOn(comment, line)));
  const hidden = hasContext(file) ? loose.flatMap(({ side, line }) => (side === 'new' && line) || []) : [];
  useEffect(() => {
    const ranges = hidden.map((line) => ({ from: line - AROUND_A_COMMENT, to: line + AROUND_A_COMMENT }));
    // If the file cannot be read, the comments stay at its top, where they name their lines.
    if (ranges.length > 0) context.expand(...ranges).catch(() => {});
  }, [hidden.join()]);
  const eager = props.eager && lines.length <= EAGER_LINES;
  return (
    <>
      <Comments shown={context.source.candidate} comments={loose} />
      {isImage(file) && <Images file={file} source={context.source} />}
      {(file.note || !file.patch.includes('\n@@ ')) && <Note {...props} />}
      {blocks.map((block, index) => (
        <NearView
          always={eager || index === 0 || block.lines.length === 0}
          estimate={block.lines.length * LINE_PIXELS}
          draw={() => <BlockView block={block} file={context} />}
        />
      ))}
    </>
  );
}
