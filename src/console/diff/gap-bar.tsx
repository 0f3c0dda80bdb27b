import type { VNode } from 'preact';
import { ActButton } from '../parts/act.js';
import { Icon } from '../parts/icon.js';
import { count } from '../wording.js';
import type { Block, Range } from './blocks.js';

const STEP_LINES = 20;

export type Expand = (...ranges: Range[]) => Promise<void>;

function Expanders({ gap, atEnd, expand }: { gap: Range; atEnd: boolean; expand: Expand }): VNode {
  const { from, to } = gap;
  const hidden = to - from + 1;
  const long = hidden > STEP_LINES;
  return (
    <>
      {long && from > 1 && (
        <ActButton label={`Show more after line ${from - 1}`} act={() => expand({ from, to: from + STEP_LINES - 1 })}>
          <Icon name="down" />
        </ActButton>
      )}
      {long && !atEnd && (
        <ActButton label={`Show more before line ${to + 1}`} act={() => expand({ from: to - STEP_LINES + 1, to })}>
          <Icon name="up" />
        </ActButton>
      )}
      <ActButton act={() => expand(gap)}>
        Show {Number.isFinite(hidden) ? count(hidden, 'line') : from > 1 ? 'the rest' : 'its lines'}
      </ActButton>
    </>
  );
}

/** Stands above a block: its hunk's heading, and the ways to show the lines that are hidden there. */
export function GapBar({ block: { gap, heading, lines }, expand }: { block: Block; expand: Expand }): VNode | null {
  if (!gap && !heading) return null;
  return (
    <div class="hunk">
      {gap && <Expanders gap={gap} atEnd={lines.length === 0} expand={expand} />}
      <span>{heading}</span>
    </div>
  );
}
