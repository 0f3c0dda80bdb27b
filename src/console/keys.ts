import { useLayoutEffect, useRef } from 'preact/hooks';
import { SavedStore } from './store.js';

/** Single-key shortcuts get in the way of speech input, so they can be switched off. */
export const shortcutsOn = new SavedStore('shortcuts', true);

function isShortcut(event: KeyboardEvent): boolean {
  const typing = event.target instanceof Element && event.target.closest('input, textarea, select');
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return shortcutsOn.value && !typing && !modified && !document.querySelector('dialog[open]');
}

/** Binds keys for as long as the component is shown. */
export function useKeys(bindings: Record<string, (() => void) | false | undefined>): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const bound = latest.current[event.key];
      if (!bound || !isShortcut(event)) return;
      event.preventDefault();
      bound();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

/** Moves the focus to the next or the previous of some elements. */
export function stepFocus(elements: Iterable<HTMLElement>, step: 1 | -1): void {
  const all = [...elements];
  const at = all.findIndex((element) => element === document.activeElement);
  all[at < 0 ? 0 : at + step]?.focus();
}
