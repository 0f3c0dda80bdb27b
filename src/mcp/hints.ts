import type { OperationName } from '../protocol/client.js';
import { partNotice } from '../protocol/notice-hint.js';
import type { Fields, Tool } from './tool.js';

type CheckoutTool = 'submit_work' | 'sync_work' | 'fetch_review' | 'start_task' | 'restack';

/** Each command that hints name and an agent can carry out: its tool, and the fields that its arguments fill. */
export const TOOL_COMMANDS: Record<string, [tool: OperationName | CheckoutTool, ...fields: string[]]> = {
  submit: ['submit_work'],
  sync: ['sync_work'],
  'start(?= T-)': ['start_task', 'task'],
  start: ['start_task'],
  backport: ['backport_task', 'task'],
  restack: ['restack'],
  'workspace open': ['sync_work', 'project'],
  inbox: ['show_inbox'],
  'message ack': ['receive_messages', 'ack'],
  'task show': ['show_task', 'task'],
  'task list': ['list_tasks'],
  'task close': ['task_close', 'task'],
  'task reassign': ['task_reassign', 'task', 'to'],
  'task release': ['task_release', 'task'],
  'review diff': ['read_diff', 'candidate'],
  'review fetch': ['fetch_review', 'candidate'],
  'review approve': ['give_verdict', 'candidate', 'verdict: approve'],
  'review changes': ['give_verdict', 'candidate', 'verdict: changes'],
  'thread list': ['list_threads', 'candidate'],
  'decision raise': ['raise_decision', 'action', 'target'],
  'decision show': ['show_decision', 'decision'],
  'decision list': ['list_decisions'],
  'decision resolve': ['resolve_decision', 'decision', 'choice'],
  'decision revoke': ['revoke_decision', 'decision'],
  land: ['land_work', 'task'],
  retry: ['retry_landing', 'task'],
  'gate try': ['try_gate', 'project'],
  'gate explain': ['explain_gate', 'candidate'],
  'gate show': ['show_gate_run', 'run'],
  'gate log': ['read_gate_log', 'run'],
  'test list': ['list_tests', 'project'],
  'test report': ['show_test_report', 'run'],
  launch: ['launch', 'instance'],
  'runs(?! [a-z])': ['list_runs'],
  'project list': ['list_projects'],
  'instance list': ['list_instances'],
  'tag list': ['list_tags', 'project'],
  'worker list': ['list_workers'],
  roles: ['list_roles'],
  'rules list': ['list_rules'],
  'explain(?= [A-Z]-)': ['explain_task', 'task'],
};

/** One word of a command: in a shell's quotes, or up to the punctuation of the sentence around it. */
const WORD = String.raw`'(?:'\\''|[^'])*'|(?!-)[\w./:@-]*\w`;
const FLAG = new RegExp(String.raw`^ --([a-z][a-z-]*)`);
const ARGUMENT = new RegExp(`^ (${WORD})`);
/** The service puts a user's words in these quotes where they stand inside a hint. */
const QUOTED = /(“.*”)/s;
const COMMANDS = Object.entries(TOOL_COMMANDS).map(([words, meaning]) => ({
  pattern: new RegExp(String.raw`^landgate ${words}(?![\w-])`),
  meaning,
}));

const fieldOf = (flag: string): string => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** Words the service's hints for a caller that has tools and no shell. A command that has no tool stays as it is. */
export class Hints {
  readonly #tools: Tool[];
  readonly #remark: (tool: string) => string;

  /** `remark` is what follows a tool's call, such as the way to reach it. */
  constructor(tools: Tool[], remark: (tool: string) => string = () => '') {
    this.#tools = tools;
    this.#remark = remark;
  }

  /** Hints stand in three places: a `next`, a warning, and the end of a notice. No other text is touched. */
  inAnswer(value: unknown, key = ''): unknown {
    if (typeof value === 'string') return key === 'next' ? this.reword(value) : value;
    if (Array.isArray(value)) return value.map((item) => this.inAnswer(item, key));
    if (value === null || typeof value !== 'object') return value;
    const entries = Object.entries(value).map(([name, field]) => [name, this.inAnswer(field, name)]);
    const fields: Fields = Object.fromEntries(entries);
    if (key === 'warnings' && typeof fields.message === 'string') fields.message = this.reword(fields.message);
    if (key === 'messages') {
      const [news, step] = partNotice(value as Parameters<typeof partNotice>[0]);
      fields.body = news + this.reword(step);
    }
    return fields;
  }

  reword(hint: string): string {
    const parts = hint.split(QUOTED).map((part, index) => (index % 2 ? part : this.#commands(part)));
    return parts.join('');
  }

  /** A flag that a sentence names by itself. */
  #flags(text: string): string {
    return text.replace(/(?<=(?:with|without|[Pp]ass|[Gg]ive|[Aa]dd|:) )--([a-z][a-z-]*)/g, (flag, name: string) =>
      this.#tools.some(({ input }) => fieldOf(name) in input.shape) ? `the field ${fieldOf(name)}` : flag,
    );
  }

  #commands(text: string): string {
    const start = text.search(/\blandgate [a-z]/);
    if (start < 0) return this.#flags(text);
    const [call, rest] = this.#call(text.slice(start)) ?? ['landgate ', text.slice(start + 'landgate '.length)];
    return this.#flags(text.slice(0, start)) + call + this.#commands(rest);
  }

  /** The call for the command that `text` starts with, and the text after that command. */
  #call(text: string): [call: string, rest: string] | undefined {
    const command = COMMANDS.find(({ pattern }) => pattern.test(text));
    if (!command) return undefined;
    const [name, ...fields] = command.meaning;
    const shape = this.#tools.find((tool) => tool.name === name)?.input.shape ?? {};
    let rest = text.replace(command.pattern, '');
    const take = (pattern: RegExp): string | undefined => {
      const [whole = '', word] = pattern.exec(rest) ?? [];
      rest = rest.slice(whole.length);
      return word;
    };
    const filled = (field: string): string[] => {
      if (shape[field]?.safeParse(true).success) return [`${field}: true`];
      const word = take(ARGUMENT);
      if (!word) return [];
      const value = word.startsWith("'") ? JSON.stringify(word.slice(1, -1).replaceAll("'\\''", "'")) : word;
      return [`${field}: ${shape[field]?.safeParse([]).success ? `[${value}]` : value}`];
    };
    const given = fields.flatMap((field) => (field.includes(':') ? field : filled(field)));
    for (let flag = take(FLAG); flag; flag = take(FLAG)) {
      if (!(fieldOf(flag) in shape)) return undefined;
      given.push(...filled(fieldOf(flag)));
    }
    return [name + (given.length > 0 ? `(${given.join(', ')})` : '') + this.#remark(name), rest];
  }
}
