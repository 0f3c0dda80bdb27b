import type { Duplex } from 'node:stream';
import { NO_OBJECT } from '../../git/refs.js';
import { printable } from '../../protocol/plain-text.js';
import type { RefUpdate } from './push-rules.js';

/** What `hooks/forward` sends. */
export interface HookCall {
  hook: string;
  /** The variables with which git sees the objects of a push that is still in quarantine. */
  quarantine: Record<string, string | undefined>;
  options: string[];
  updates: RefUpdate[];
}

export interface HookAnswer {
  allowed: boolean;
  /** Shown to the pusher. */
  text?: string;
}

function parseUpdate(line: string): RefUpdate {
  const [from, to, ...ref] = line.split(' ');
  const objectOf = (id: string | undefined): string | null =>
    id && id !== NO_OBJECT && /^[0-9a-f]{40}$/.test(id) ? id : null;
  return { ref: ref.join(' '), from: objectOf(from), to: objectOf(to) };
}

function parseCall(fields: string[]): HookCall {
  const valuesOf = (tag: string): string[] =>
    fields.filter((field) => field.startsWith(`${tag} `)).map((field) => field.slice(tag.length + 1));
  const quarantine = {
    GIT_OBJECT_DIRECTORY: valuesOf('objects')[0] || undefined,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: valuesOf('alternates')[0] || undefined,
  };
  return {
    hook: valuesOf('hook')[0] ?? '',
    quarantine,
    options: valuesOf('option'),
    updates: valuesOf('update').map(parseUpdate),
  };
}

/** Answers the hooks of one receive-pack, one after another, until it ends. */
export async function answerHooks(channel: Duplex, answer: (call: HookCall) => Promise<HookAnswer>): Promise<void> {
  let fields: string[] = [];
  let partial = '';
  for await (const chunk of channel.setEncoding('utf8')) {
    const complete = (partial + chunk).split('\0');
    partial = complete.pop() ?? '';
    for (const field of complete) fields.push(field);
    if (fields.at(-1) !== 'end ') continue;
    const { allowed, text } = await answer(parseCall(fields));
    fields = [];
    const lines = text
      ? printable(text)
          .split('\n')
          .map((line) => `say ${line}\n`)
      : [];
    channel.write(`${lines.join('')}${allowed ? 'yes' : 'no'}\n`);
  }
}
