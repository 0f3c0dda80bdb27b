import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { InboxItem } from '../../protocol/operations/messages.js';
import { focusByShortcut, useKeys } from '../keys.js';
import { ActButton, Key } from '../parts/act.js';
import { Mark, type Tone } from '../parts/badge.js';
import { go, hrefOf } from '../route.js';
import { useViewer } from '../viewer.js';

/** Where an inbox item is dealt with, if it has a page of its own. */
export function pageOf({ kind, subject }: InboxItem): string | undefined {
  return ['decision', 'review', 'task'].includes(kind) ? hrefOf(subject) : undefined;
}

interface ActionBarProps {
  tone: Tone;
  says: ComponentChildren;
  /** Ids that this page deals with, which `Next` skips. */
  about: (string | null | undefined)[];
  children?: ComponentChildren;
}

/** Stays in view below a long diff: where things stand, and what can be done. */
export function ActionBar({ tone, says, about, children }: ActionBarProps): VNode {
  const { inbox } = useViewer();
  const pages = inbox.map((item) => ({ ...item, page: pageOf(item), here: about.includes(item.subject) }));
  const after = pages.findLastIndex(({ here }) => here) + 1;
  // A stack is read from the bottom up, each candidate on its own page.
  const under = pages.find(({ here }) => here)?.stack ?? [];
  const [lowest] = under.flatMap((id) => pages.filter(({ candidate }) => candidate === id));
  const above = pages.find(({ stack = [] }) => stack.slice(-1).some((id) => about.includes(id)));
  const next = (above ?? [...pages.slice(after), ...pages].find(({ page, here }) => page && !here))?.page;
  useKeys({ n: () => go(next ?? '#/') });
  return (
    <section class="action-bar" aria-label="Your answer">
      <div class="says" role="status">
        <Mark tone={tone} icon={tone === 'plain' ? 'question' : undefined} />
        <span>{says}</span>
      </div>
      <div class="actions">
        {lowest && (
          <a class="button quiet" href={lowest.page}>
            Read {lowest.candidate} first
          </a>
        )}
        {children}
        <a class="button quiet" href={next ?? '#/'}>
          {next ? 'Next' : 'Inbox'}
          <Key name="n" />
        </a>
      </div>
    </section>
  );
}

/** Its shortcut only arms it. Give it a key of what it answers, so that it is disarmed when that changes. */
export function ApproveButton({ act, children }: { act: () => Promise<unknown>; children: ComponentChildren }): VNode {
  const button = useRef<HTMLButtonElement>(null);
  useKeys({ a: () => focusByShortcut(button.current) });
  return (
    <ActButton class="primary approve" buttonRef={button} shortcut="a" act={act}>
      {children}
    </ActButton>
  );
}
