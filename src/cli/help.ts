import type { Command } from 'commander';

const hasHelpCommand = (command: Command): boolean =>
  command
    .createHelp()
    .visibleCommands(command)
    .some((child) => child.name() === 'help');

/**
 * Answers `help A B`, `A help B` and `A B --help`, and returns if the words ask for none of these. Commander reads only
 * one name after `help`, and answers a name that it does not know with the parent's help.
 */
export function answerHelp(program: Command, args: string[]): void {
  const words = args.filter((word) => word !== '--json');
  const firstFlag = words.find((word) => word.startsWith('-'));
  const names = firstFlag ? words.slice(0, words.indexOf(firstFlag)) : words;
  let command = program;
  let saidHelp = false;
  for (const name of names) {
    const child = command.commands.find((known) => known.name() === name);
    if (child) command = child;
    else if (name === 'help' && hasHelpCommand(command)) saidHelp = true;
    else if (saidHelp || (hasHelpCommand(command) && (firstFlag === '--help' || firstFlag === '-h')))
      unknownCommand(command, name);
    else return;
  }
  if (saidHelp) command.help();
}

function unknownCommand(parent: Command, name: string): never {
  const known = parent.commands.map((child) => child.name()).join(', ');
  const hint = parent.parent ? ` (${parent.name()} has ${known || 'no commands of its own'})` : '';
  return parent.error(`error: unknown command '${name}'${hint}`, { code: 'commander.unknownCommand' });
}
