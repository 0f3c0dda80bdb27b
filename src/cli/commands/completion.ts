import { readFileSync } from 'node:fs';
import { Argument, Command } from 'commander';
import { shipped } from '../../protocol/home.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { COMMAND_GROUPS } from '../command-groups.js';
import { complete } from '../complete.js';
import { print, show } from '../output.js';

const ABOUT_LENGTH = 100;

async function suggest(root: Command, words: string[]): Promise<void> {
  const program = new Command(root.name());
  for (const option of root.options) program.addOption(option);
  const named = COMMAND_GROUPS.filter(({ commands }) => words.length > 1 && commands.includes(words[0] ?? ''));
  for (const group of named.length > 0 ? named : COMMAND_GROUPS) (await group.load()).register(program);
  register(program);
  const suggestions = await complete(program, words);
  print(suggestions.map(({ word, about = '' }) => `${word}\t${oneLine(about).slice(0, ABOUT_LENGTH)}`));
}

export function register(program: Command): void {
  command(
    program,
    'completion',
    'Print the script that completes commands, options and ids in a shell',
    'completion bash > ~/.local/share/bash-completion/completions/landgate',
    'completion fish > ~/.config/fish/completions/landgate.fish',
  )
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .argument('[words...]', 'as the script passes them, after --: print what the last could become')
    .action(async (shell: string, words: string[]) => {
      if (words.length > 0) return suggest(program, words);
      const script = readFileSync(shipped('completions', `landgate.${shell}`), 'utf8');
      show({ script }, () => script.trimEnd());
    });
}
