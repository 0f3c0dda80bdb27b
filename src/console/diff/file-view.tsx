import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { NUL_NOTE } from '../../git/reading/notes.js';
import { printable } from '../../protocol/plain-text.js';
import { spelledOut } from '../../protocol/spelled-out.js';
import { ActButton } from '../parts/act.js';
import { Badge } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { BlockView, type FileContext, isOn } from './block-view.js';
import { blocksOf } from './blocks.js';
import { Comments } from './comments.js';
import type { PatchedFile } from './attach-patches.js';
import { NearView } from './near-view.js';

/** As in diff.css. */
export const LINE_PIXELS = 20;
const HUNK_PIXELS = 26;
const NOTE_PIXELS = 53;
const FRAME_PIXELS = 40;

/** Exact unless lines wrap, so that the page keeps its length as files are drawn. */
export function expectedHeight({ patch }: PatchedFile): number {
  const hunks = patch.split('\n@@ ').slice(1);
  const lines = hunks.reduce((sum, hunk) => sum + (hunk.match(/\n[-+ ]/g)?.length ?? 0), 0);
  return FRAME_PIXELS + (hunks.length * HUNK_PIXELS + lines * LINE_PIXELS || NOTE_PIXELS);
}

export function shownPath(path: string): string {
  return spelledOut(path.replaceAll('\r', '\\u{d}')).replaceAll('\n', '\\n');
}

export function LineCounts({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <span class="line-counts">
      {added > 0 && <span class="plus">+{added.toLocaleString('en')}</span>}
      {removed > 0 && <span class="minus">−{removed.toLocaleString('en')}</span>}
    </span>
  );
}

/** A symbolic link or a run bit matters to a reviewer, and shows in no line of the patch. */
function kindNote({ kind, oldKind }: PatchedFile): string | null {
  if (kind && oldKind && kind !== oldKind) return `${oldKind} → ${kind}`;
  return kind === 'file' ? null : kind;
}

interface FileViewProps {
  file: PatchedFile;
  context: FileContext;
  eager: boolean;
  folded: boolean;
  fold: () => void;
  showAsText: () => Promise<void>;
}

function Lines({ file, context, eager, showAsText }: FileViewProps): VNode {
  const blocks = useMemo(() => blocksOf(file.patch), [file]);
  const loose = context.comments.filter(
    (comment) => !blocks.some((block) => block.lines.some((line) => isOn(comment, line))),
  );
  return (
    <>
      <Comments candidate={context.candidate} comments={loose} />
      {(file.note || blocks.length === 0) && (
        <p class="file-note">
          {printable(file.note ?? 'No line changed.')}{' '}
          {file.binary &&
            (file.note?.includes(NUL_NOTE) ? (
              <ActButton class="small" act={showAsText}>
                Show as text
              </ActButton>
            ) : (
              <code>landgate review file {context.candidate} PATH</code>
            ))}
        </p>
      )}
      {blocks.map((block, index) => (
        <NearView
          always={eager || index === 0}
          estimate={block.lines.length * LINE_PIXELS}
          draw={() => <BlockView block={block} file={context} />}
        />
      ))}
    </>
  );
}

export function FileView(props: FileViewProps): VNode {
  const { file, context, folded } = props;
  const note = kindNote(file);
  return (
    <article class="file">
      <header>
        <h3>
          <button type="button" class="quiet" aria-expanded={!folded} onClick={props.fold}>
            <Icon name="chevron" />
            <span>
              {file.oldPath && file.oldPath !== file.path && `${shownPath(file.oldPath)} → `}
              {shownPath(file.path)}
            </span>
          </button>
        </h3>
        {file.status !== 'modified' && <Badge>{file.status}</Badge>}
        {note && <Badge tone="warn">{note}</Badge>}
        <LineCounts {...file} />
        {context.sides.length > 0 && !folded && (
          <button
            type="button"
            class="quiet"
            aria-label="Comment on this file"
            title="Comment on this file"
            onClick={() => context.startComment({ path: file.path, side: 'new' })}
          >
            <Icon name="message" />
          </button>
        )}
      </header>
      {!folded && <Lines {...props} />}
    </article>
  );
}
