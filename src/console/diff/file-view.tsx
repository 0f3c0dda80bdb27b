import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { spelledOut } from '../../protocol/spelled-out.js';
import { ActButton } from '../parts/act.js';
import { Badge } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';
import { FileLines, type FileLinesProps, hasContext } from './file-lines.js';
import { endingsMark, kindMark } from './file-marks.js';

const GENERATED = { lock: 'lock file', generated: 'generated' };
const WHOLE = { from: 1, to: Number.MAX_SAFE_INTEGER };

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

interface FileViewProps extends FileLinesProps {
  folded: boolean;
  fold: (folded: boolean) => void;
  read: boolean;
  markRead: (read: boolean) => void;
  /** Hides all that was shown around the hunks. */
  narrow: () => void;
}

function Tools({ file, context, around, narrow }: FileViewProps): VNode {
  const whole = around.shown.includes(WHOLE);
  const side = file.status === 'deleted' && !context.source.since ? 'old' : 'new';
  return (
    <>
      {hasContext(file) && (
        <ActButton
          class="quiet"
          label={whole ? 'Show only the changes' : 'Show the whole file'}
          act={async () => (whole ? narrow() : context.expand(WHOLE))}
        >
          <Icon name={whole ? 'narrow' : 'widen'} />
        </ActButton>
      )}
      <button
        type="button"
        class="quiet"
        aria-label="Comment on this file"
        title="Comment on this file"
        onClick={() => context.startComment({ side })}
      >
        <Icon name="message" />
      </button>
    </>
  );
}

export function FileView(props: FileViewProps): VNode {
  const { file, folded } = props;
  const [kind, endings] = useMemo(() => [kindMark(file), endingsMark(file)], [file]);
  return (
    <article class="file">
      <header>
        <h3>
          <button type="button" class="quiet" aria-expanded={!folded} onClick={() => props.fold(!folded)}>
            <Icon name="chevron" />
            <span>
              {file.oldPath && file.oldPath !== file.path && `${shownPath(file.oldPath)} → `}
              {shownPath(file.path)}
            </span>
          </button>
        </h3>
        {file.status !== 'modified' && <Badge>{file.status}</Badge>}
        {file.generated && <Badge>{GENERATED[file.generated]}</Badge>}
        {kind && <Badge tone="warn">{kind}</Badge>}
        {endings && <Badge tone={endings === 'CRLF' ? 'plain' : 'warn'}>{endings}</Badge>}
        <LineCounts {...file} />
        {!folded && <Tools {...props} />}
        <label class="read">
          <input
            type="checkbox"
            checked={props.read}
            onChange={(event) => props.markRead(event.currentTarget.checked)}
          />
          Read
        </label>
      </header>
      {!folded && <FileLines {...props} />}
    </article>
  );
}
