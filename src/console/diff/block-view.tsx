import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { stepFocus } from '../keys.js';
import { Comments } from '../threads/comments.js';
import type { Place } from '../threads/drafts.js';
import type { ShownComment } from '../threads/place-comments.js';
import { count } from '../wording.js';
import { type Block, type DiffLine, type Pair, pairLines } from './blocks.js';
import { type Expand, GapBar } from './gap-bar.js';
import type { DiffSource } from './load-diff.js';
import { type Highlight, type Token, tokenize } from './tokens.js';

/** What every line of one file needs to know. */
export interface FileContext {
  source: DiffSource;
  path: string;
  split: boolean;
  highlight?: Highlight;
  comments: ShownComment[];
  startComment: (place: Omit<Place, 'path'>) => void;
  expand: Expand;
}

const SIGNS = { added: '+', removed: '−', kept: ' ' };
const SHOWN_CHARACTERS = 2000;

function LongLine({ text }: { text: string }): VNode {
  const [open, setOpen] = useState(false);
  if (open) return <>{text}</>;
  return (
    <>
      {text.slice(0, SHOWN_CHARACTERS)}{' '}
      <button type="button" class="small" onClick={() => setOpen(true)}>
        Show {count(text.length - SHOWN_CHARACTERS, 'more character')}
      </button>
    </>
  );
}

function drawToken({ text, scope, changed }: Token): VNode | string {
  if (changed) return <mark class={scope}>{text}</mark>;
  return scope ? <span class={scope}>{text}</span> : text;
}

function drawCode(line: DiffLine | undefined, tokens: Map<DiffLine, Token[]>): VNode {
  if (!line) return <div class="code absent" />;
  return (
    <div class={`code ${line.kind}`} data-sign={SIGNS[line.kind]}>
      {line.text.length > SHOWN_CHARACTERS ? <LongLine text={line.text} /> : tokens.get(line)?.map(drawToken)}
      {line.ending && <span class="ending">{line.ending}</span>}
    </div>
  );
}

export function isOn(comment: Place, line: DiffLine | undefined): boolean {
  return comment.line !== undefined && line?.[comment.side] === comment.line;
}

function stepLines(event: KeyboardEvent): void {
  const { target, key } = event;
  if (!(target instanceof HTMLElement && target.matches('.number')) || !['ArrowUp', 'ArrowDown'].includes(key)) return;
  event.preventDefault();
  stepFocus(target.closest('.block')?.querySelectorAll('button.number') ?? [], key === 'ArrowDown' ? 1 : -1);
}

export function BlockView({ block, file }: { block: Block; file: FileContext }): VNode {
  const { path, split, highlight, source } = file;
  // Between two rounds, the old side is not the base, in which a comment's old line numbers count.
  const sides = source.since ? ['new'] : ['old', 'new'];
  const tokens = useMemo(() => tokenize(path, block.lines, highlight), [block, highlight]);
  const rows = useMemo(() => {
    let numbers = 0;
    const drawNumber = (line: DiffLine | undefined, side: Place['side']): VNode => {
      const number = line?.[side];
      const look = `number ${line?.kind ?? 'absent'}`;
      const open = number && sides.includes(side) && (side === 'new' || line.kind === 'removed');
      if (!open) {
        // The line's other number is the button, and a pointer may hit either.
        const other = line?.kind === 'removed' ? 'old' : 'new';
        const start = (): void => file.startComment({ line: line?.[other], side: other });
        return (
          <span class={look} onClick={line && sides.includes(other) ? start : undefined}>
            {number}
          </span>
        );
      }
      // One tab stop for each block; the arrow keys reach its other lines.
      return (
        <button
          type="button"
          class={look}
          tabIndex={numbers++ === 0 ? 0 : -1}
          aria-label={`Comment on ${line.kind} line ${number}`}
          onClick={() => file.startComment({ line: number, side })}
        >
          {number}
        </button>
      );
    };
    const pairs = split ? pairLines(block.lines) : block.lines.map((line): Pair => [line, line]);
    return pairs.map(([left, right]) => ({
      left,
      right,
      drawn: (
        <div class="line">
          {drawNumber(left, 'old')}
          {split && drawCode(left, tokens)}
          {drawNumber(right, 'new')}
          {drawCode(right, tokens)}
        </div>
      ),
    }));
  }, [tokens, split]);
  return (
    <div class={split ? 'block split' : 'block'} onKeyDown={stepLines}>
      <GapBar block={block} expand={file.expand} />
      {rows.map(({ left, right, drawn }) => {
        const here = file.comments.filter((comment) => isOn(comment, comment.side === 'old' ? left : right));
        return (
          <>
            {drawn}
            {here.length > 0 && <Comments shown={source.candidate} comments={here} />}
          </>
        );
      })}
    </div>
  );
}
