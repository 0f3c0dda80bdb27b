import type { ComponentChildren, Ref, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { refresh } from '../service/live.js';
import { Store } from '../store.js';
import { Icon } from './icon.js';
import { Problem } from './layout.js';

/** The last action that failed outside a form. It stays until it is dismissed or another action starts. */
const failure = new Store<Error | null>(null);
addEventListener('hashchange', () => failure.set(null));

export function showFailure(error: Error): void {
  failure.set(error);
}

export function FailureNotice(): VNode | null {
  // What failed in an earlier session is no news in this one.
  useLayoutEffect(() => failure.set(null), []);
  const error = failure.use();
  return (
    error && (
      <div class="notice">
        <Problem error={error} />
        <button type="button" class="quiet" aria-label="Dismiss" onClick={() => failure.set(null)}>
          <Icon name="cross" />
        </button>
      </div>
    )
  );
}

interface ActButtonProps {
  act: () => Promise<unknown>;
  class?: string;
  label?: string;
  shortcut?: string;
  buttonRef?: Ref<HTMLButtonElement>;
  children: ComponentChildren;
}

/**
 * Acts at once on a click, and ignores further clicks until the service has answered. A click leaves no focus on it,
 * where a later Space, meant to scroll, would press it.
 */
export function ActButton(props: ActButtonProps): VNode {
  const [busy, setBusy] = useState(false);
  const run = (button: HTMLElement): void => {
    button.blur();
    if (busy) return;
    setBusy(true);
    failure.set(null);
    void props
      .act()
      .catch(showFailure)
      .finally(() => {
        setBusy(false);
        refresh();
      });
  };
  return (
    <button
      type="button"
      ref={props.buttonRef}
      class={props.class}
      aria-label={props.label}
      title={props.label}
      aria-disabled={busy}
      data-acts
      onMouseDown={(event) => event.preventDefault()}
      onClick={(event) => run(event.currentTarget)}
    >
      {props.children}
      <Key name={props.shortcut} />
    </button>
  );
}

export function Key({ name }: { name?: string }): VNode | null {
  return name ? <kbd aria-hidden="true">{name}</kbd> : null;
}
