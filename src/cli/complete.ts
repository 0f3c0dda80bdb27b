import type { Argument, Command, Option } from 'commander';
import { call } from './service.js';

/** A Tab key must never hang on a service that is away. */
const PATIENCE_MS = 1500;

interface Suggestion {
  word: string;
  about?: string;
}

type Source = (options: { signal: AbortSignal }) => Promise<Suggestion[]>;

/** What the service can offer, by the name that a command gives to an argument or an option. */
const SOURCES: Record<string, Source> = {
  project: async (options) => (await call('list_projects', {}, options)).projects.map(({ name }) => ({ word: name })),
  instance: async (options) =>
    (await call('list_instances', {}, options)).instances.map(({ name, role }) => ({ word: name, about: role })),
  task: async (options) =>
    (await call('list_tasks', {}, options)).tasks.map(({ task, title }) => ({ word: task, about: title })),
  candidate: async (options) =>
    (await call('list_tasks', {}, options)).tasks.flatMap(({ candidate, title }) =>
      candidate ? { word: candidate, about: title } : [],
    ),
  decision: async (options) =>
    (await call('list_decisions', {}, options)).decisions.map(({ id, question }) => ({ word: id, about: question })),
};

async function valuesOf(slot: Argument | Option | undefined): Promise<Suggestion[]> {
  if (slot?.argChoices) return slot.argChoices.map((word) => ({ word }));
  try {
    return (await SOURCES[slot?.name() ?? '']?.({ signal: AbortSignal.timeout(PATIENCE_MS) })) ?? [];
  } catch {
    return [];
  }
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  help.showGlobalOptions = true;
  return [
    ...help.visibleOptions(command),
    ...help.visibleGlobalOptions(command).filter(({ long }) => long !== '--help'),
  ];
}

async function allowedAfter(program: Command, before: string[], typed: string): Promise<Suggestion[]> {
  let command = program;
  let position = 0;
  let awaitsValue: Option | undefined;
  for (const word of before) {
    const named = position === 0 && command.commands.find((child) => child.name() === word);
    // Bash makes three words of --option=value.
    if (word === '=') continue;
    if (awaitsValue) awaitsValue = undefined;
    else if (word.startsWith('-')) {
      awaitsValue = optionsOf(command).find(({ required, long, short }) => required && [long, short].includes(word));
    } else if (named) command = named;
    else if (word !== 'help' || command.commands.length === 0) position++;
  }
  if (awaitsValue) return valuesOf(awaitsValue);
  if (typed.startsWith('-')) {
    return optionsOf(command).flatMap(({ long, description }) => (long ? { word: long, about: description } : []));
  }
  const children = position === 0 ? command.createHelp().visibleCommands(command) : [];
  return [
    ...children.map((child) => ({ word: child.name(), about: child.description() })),
    ...(await valuesOf(command.registeredArguments[position])),
  ];
}

/** What the last of these words could become. They are the command line after `landgate`, up to the cursor. */
export async function complete(program: Command, words: string[]): Promise<Suggestion[]> {
  const typed = (words.at(-1) ?? '').toLowerCase();
  const allowed = await allowedAfter(program, words.slice(0, -1), typed);
  return allowed.filter(({ word }) => word.toLowerCase().startsWith(typed));
}
