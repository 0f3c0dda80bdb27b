import type { VNode } from 'preact';
import { shortCommit } from '../../protocol/ids.js';
import { printable } from '../../protocol/plain-text.js';
import { clock } from '../clock.js';
import { hrefOf } from '../route.js';
import { duration, secondsBetween } from '../wording.js';

export function IdLink({ id }: { id: string }): VNode {
  return (
    <a class="id" href={hrefOf(id)}>
      {printable(id)}
    </a>
  );
}

export function Commit({ id }: { id: string }): VNode {
  return <code title={id}>{shortCommit(id)}</code>;
}

export function Ago({ at }: { at: string }): VNode {
  clock.use();
  const seconds = secondsBetween(at, null);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {seconds < 90 ? 'just now' : `${duration(Math.max(seconds, 120))} ago`}
    </time>
  );
}

/** How long something has been going on. */
export function Elapsed({ since }: { since: string }): VNode {
  clock.use();
  return <span>for {duration(Math.floor(secondsBetween(since, null)))}</span>;
}

const ID = /\b([TDGR]-\d+(?:\/\d+)?)\b/;

/** Someone's text with its line breaks. Ids in it become links; nothing else in it has any effect. */
export function Prose({ text }: { text: string }): VNode {
  const parts = printable(text).split(ID);
  return <p class="prose">{parts.map((part, index) => (index % 2 ? <IdLink id={part} /> : part))}</p>;
}
