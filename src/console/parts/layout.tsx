import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { printable } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Query } from '../service/use-query.js';
import { Mark, type Tone } from './badge.js';
import { Icon, type IconName } from './icon.js';

interface Titled {
  title: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHead({ title, actions, children }: Titled): VNode {
  return (
    <header class="page-head">
      <div>
        <h1>{title}</h1>
        {children && <div class="meta">{children}</div>}
      </div>
      {actions && <div class="actions">{actions}</div>}
    </header>
  );
}

export function Card({ title, actions, children }: Titled): VNode {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {actions && <div class="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Banner({ tone, title, actions, children }: Titled & { tone: Tone }): VNode {
  return (
    <div class={`banner ${tone}`} role="status">
      <Mark tone={tone} />
      <div class="grow">
        <strong>{title}</strong>
        {children}
      </div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function Empty({ icon, title, children }: Titled & { icon: IconName }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Problem({ error }: { error: Error }): VNode {
  return (
    <div class="banner bad" role="alert">
      <Mark tone="bad" />
      <div class="grow">
        <strong class="prose">{printable(error.message)}</strong>
        {error instanceof Refusal && (
          <p>
            <code>{error.code}</code> {printable(error.next)}
          </p>
        )}
      </div>
    </div>
  );
}

/** Stands in for a query that has no answer yet. */
export function Pending({ query }: { query: Query<unknown> }): VNode {
  return query.error ? <Problem error={query.error} /> : <p class="loading">Loading…</p>;
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { name: string; to: string; current: boolean }[];
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ name, to, current }) => (
        <a href={to} aria-current={current ? 'page' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** A wide table scrolls by itself, by keyboard too. */
export function Table(props: { label: string; columns: string[]; children: ComponentChildren }): VNode {
  return (
    <section class="table" aria-label={props.label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {props.columns.map((column) => (
              <th scope="col">{column || <span class="unseen">Actions</span>}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </section>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: [value: string, label: string][];
  onPick: (value: string) => void;
}

export function Select({ label, value, options, onPick }: SelectProps): VNode {
  const id = useId();
  return (
    <span class="select">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onPick(event.currentTarget.value)}>
        {options.map(([key, text]) => (
          <option value={key}>{text}</option>
        ))}
      </select>
    </span>
  );
}

export function More({ onClick }: { onClick?: () => void }): VNode | null {
  return onClick ? (
    <button type="button" class="more" onClick={onClick}>
      Show older
    </button>
  ) : null;
}
