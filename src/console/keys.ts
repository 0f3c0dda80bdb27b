import { useLayoutEffect, useRef } from 'preact/hooks';
import { SavedStore } from './store.js';

/** Single-key shortcuts get in the way of speech input, so they can be switched off. */
export const shortcutsOn = new SavedStore('shortcuts', true);

type Bindings = Record<string, (() => void) | false | undefined>;

const shown = new Set<{ current: Bindings }>();
/** The only shortcuts that go on while their key is held down. */
const REPEATING = ['j', 'k'];
/** A button that acts at once, with no form in between. */
const ACTING = '[data-acts]';
const FIELD = 'input:not([type=checkbox]), textarea, select';

/** The acting button to which a shortcut gave the focus. It keeps the focus only if the next key is Enter. */
let armed: HTMLElement | null = null;

export function focusByShortcut(element?: HTMLElement | null): void {
  element?.focus();
  armed = element?.matches(ACTING) ? element : null;
}

function disarm(): void {
  const button = armed;
  armed = null;
  button?.blur();
}

function shortcutFor(event: KeyboardEvent): (() => void) | undefined {
  const typing = event.target instanceof Element && event.target.closest(FIELD);
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (!shortcutsOn.value || typing || modified || document.querySelector('dialog[open]')) return undefined;
  return [...shown].map(({ current }) => current[event.key]).find(Boolean) || undefined;
}

function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  const shortcut = shortcutFor(event);
  const startsLine = target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey;
  if (event.repeat && (shortcut ? !REPEATING.includes(key) : key === 'Enter' && !startsLine)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  const onActing = target instanceof HTMLElement && target.matches(ACTING);
  // A button that was reached with Tab is an ordinary one, which Space also presses.
  const leaves = target === armed ? key !== 'Enter' : key === 'Escape' || !!shortcut;
  armed = null;
  if (shortcut) {
    event.preventDefault();
    shortcut();
  }
  if (onActing && leaves && target !== armed) target.blur();
}

/** Runs the shortcuts, and lets no stray or held key press a button. */
export function listenToKeys(): void {
  addEventListener('keydown', onKey, true);
  for (const interruption of ['pointerdown', 'hashchange', 'blur']) addEventListener(interruption, disarm);
}

/** Binds keys for as long as the component is shown. */
export function useKeys(bindings: Bindings): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    shown.add(latest);
    return () => void shown.delete(latest);
  }, []);
}

/** Moves the focus to the next or the previous of some elements. */
export function stepFocus(elements: Iterable<HTMLElement>, step: 1 | -1): void {
  const all = [...elements];
  const at = all.findIndex((element) => element === document.activeElement);
  focusByShortcut(all[at < 0 ? 0 : at + step] ?? all[at]);
}
