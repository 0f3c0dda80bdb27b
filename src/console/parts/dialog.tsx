import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useKeys } from '../keys.js';
import { route } from '../route.js';
import { refresh } from '../service/live.js';
import { Store } from '../store.js';
import { Key } from './act.js';
import { useKeptNotes } from './kept-notes.js';
import { Problem } from './layout.js';

export interface Form {
  title: string;
  /** The label of the button that sends it. A dialog that only shows something has none. */
  verb?: string;
  danger?: boolean;
  /** The name under which its typed notes are kept. Default: the title. */
  keptAs?: string;
  fields: ComponentChildren;
  send?: (values: Record<string, string>) => Promise<unknown>;
}

/** A form is fixed when it opens: what changes on the page behind it neither closes it nor retargets it. */
const shown = new Store<Form | null>(null);

export function openForm(form: Form): void {
  shown.set(form);
}

/** To the browser, spaces fill in a required field. */
function isFilledIn(form: HTMLFormElement): boolean {
  for (const field of form.querySelectorAll<HTMLInputElement>('[required]')) if (!field.value.trim()) field.value = '';
  return form.reportValidity();
}

function FormDialog({ form }: { form: Form }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<'idle' | 'busy' | Error>('idle');
  const titleId = useId();
  const notes = useKeptNotes(form.keptAs ?? form.title);
  useLayoutEffect(() => {
    if (!dialog.current) return;
    notes.restore(dialog.current);
    dialog.current.showModal();
    // The browser would choose the first link or list, where typing is lost and Enter may send the form.
    dialog.current.querySelector<HTMLElement>('input, textarea')?.focus();
  }, []);
  const submit = async (element: HTMLFormElement): Promise<void> => {
    if (state === 'busy' || !isFilledIn(element)) return;
    setState('busy');
    try {
      await form.send?.(Object.fromEntries(new FormData(element)) as Record<string, string>);
      notes.forget();
      dialog.current?.close();
    } catch (error) {
      setState(error as Error);
    }
    refresh();
  };
  const closed = (): void => {
    // After a refusal, closing the form is the only way to go and deal with the cause.
    if (!(state instanceof Error)) notes.forget();
    if (shown.value === form) shown.set(null);
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={closed}>
      <form
        onInput={notes.keep}
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
      >
        <h2 id={titleId}>{form.title}</h2>
        {form.fields}
        {state instanceof Error && <Problem error={state} />}
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            {form.verb ? 'Cancel' : 'Close'}
          </button>
          {form.verb && (
            <button type="submit" class={form.danger ? 'primary danger' : 'primary'} aria-disabled={state === 'busy'}>
              {form.verb}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

export function Dialogs(): VNode | null {
  // A form belongs to the page and the session in which it was opened.
  useLayoutEffect(() => () => shown.set(null), [route.use()]);
  const form = shown.use();
  return form && <FormDialog key={form} form={form} />;
}

interface FormButtonProps {
  form: Form;
  class?: string;
  shortcut?: string;
  children: ComponentChildren;
}

export function FormButton({ form, shortcut, children, class: look }: FormButtonProps): VNode {
  useKeys(shortcut ? { [shortcut]: () => openForm(form) } : {});
  return (
    <button type="button" class={look} onClick={() => openForm(form)}>
      {children}
      <Key name={shortcut} />
    </button>
  );
}

interface FieldProps {
  name: string;
  label: string;
  initial?: string;
  optional?: boolean;
}

export function TextField({ name, label, initial, optional }: FieldProps): VNode {
  return (
    <label class="field">
      {optional ? `${label} (optional)` : label}
      <textarea name={name} rows={3} required={!optional} defaultValue={initial} />
    </label>
  );
}

export function LineField({ name, label, initial, optional }: FieldProps): VNode {
  return (
    <label class="field">
      {optional ? `${label} (optional)` : label}
      <input name={name} required={!optional} defaultValue={initial} autocomplete="off" />
    </label>
  );
}

/** Unlike a text area's, what is typed here is never kept in the browser. */
export function SecretField({ name, label, optional }: FieldProps): VNode {
  return (
    <label class="field">
      {optional ? `${label} (optional)` : label}
      <input name={name} type="password" required={!optional} autocomplete="new-password" />
    </label>
  );
}

export function NumberField({ name, label, initial, optional }: FieldProps): VNode {
  return (
    <label class="field">
      {optional ? `${label} (optional)` : label}
      <input name={name} type="number" required={!optional} defaultValue={initial} />
    </label>
  );
}

export function ChoiceField({ name, label, options }: FieldProps & { options: [string, string][] }): VNode {
  return (
    <label class="field">
      {label}
      <select name={name} required>
        {options.map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
      </select>
    </label>
  );
}

/** The commonest form: a sentence on what will happen, and a reason for the trail. */
export function reasonForm(
  form: Omit<Form, 'fields' | 'send'> & { explains: string; optional?: boolean },
  send: (reason: string) => Promise<unknown>,
): Form {
  const fields = (
    <>
      <p>{form.explains}</p>
      <TextField name="reason" label="Reason" optional={form.optional} />
    </>
  );
  return { ...form, fields, send: ({ reason = '' }) => send(reason.trim()) };
}
