import { Command, CommanderError } from 'commander';
import { expect, test } from 'vitest';
import { ALL_GROUPS } from '../../src/cli/all-commands.js';
import { answerHelp } from '../../src/cli/help.js';
import { codeSpansOn, examplesOn, listedCommands, manualPages } from './examples.js';

const WORD = /(?:'[^']*'|"(?:\$\(.*?\)|[^"])*"|[^\s'"|&;<>()])+/g;
const CALL = new RegExp(`(?<=^|\\(|&& |; do |-H |\\) |=\\S* )landgate((?: +(?!\\d>)${WORD.source})+)`, 'g');
const PLACEHOLDERS: Record<string, string> = {
  N: '1',
  SECONDS: '1',
  SHELL: 'bash',
  COMMAND: 'submit',
  ID: 'T-1',
  '41:9c1f…': `41:${'0'.repeat(64)}`,
};

const everyCommand = (parent: Command): Command[] =>
  parent.commands.flatMap((child) => [child, ...everyCommand(child)]);
const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ` : '') + command.name();

/** The arguments of each `landgate` in a line of shell. */
function callsIn(line: string): string[][] {
  return [...line.matchAll(CALL)]
    .map(([, words = '']) => (words.match(WORD) ?? []).map((word) => PLACEHOLDERS[word] ?? word))
    .filter(([first]) => !first?.startsWith('"$'))
    .map((words) => words.map((word) => word.replace(/^(['"])(.*)\1$/, '$2')));
}

/** The real commands, stopped just before they act. A sentence may name one without all that it requires. */
async function parser(kind: 'whole lines' | 'mentions') {
  const quiet = { writeOut() {}, writeErr() {} };
  const program = new Command('landgate').option('--json').version('0').configureOutput(quiet).exitOverride();
  for (const group of ALL_GROUPS) (await group.load()).register(program);
  program.hook('preAction', () => {
    throw new CommanderError(0, 'parsed', '');
  });
  if (kind === 'mentions')
    for (const option of everyCommand(program).flatMap(({ options }) => options)) option.mandatory = false;
  const isExcused = ({ exitCode, code }: CommanderError) =>
    exitCode === 0 || (kind === 'mentions' && /^commander\.(help|missingArgument|optionMissingArgument)$/.test(code));

  const faultsIn = (line: string): string[] =>
    callsIn(line).flatMap((args) => {
      try {
        answerHelp(program, args);
        program.parse(args, { from: 'user' });
        return `${line}: it has no action`;
      } catch (error) {
        if (!(error instanceof CommanderError)) throw error;
        return isExcused(error) ? [] : `${line}: ${error.message}`;
      }
    });
  return { program, faultsIn };
}

test('every `landgate` in an example of the manual is taken by the real parser', async () => {
  const { faultsIn } = await parser('whole lines');

  const lines = manualPages().flatMap(examplesOn);

  expect(lines.flatMap(({ command }) => callsIn(command)).length).toBeGreaterThan(150);
  expect(lines.flatMap(({ command }) => faultsIn(command))).toEqual([]);
});

test('every command and option that a sentence or a table names exists', async () => {
  const { faultsIn } = await parser('mentions');

  const mentions = [...manualPages().flatMap(codeSpansOn), ...listedCommands()];

  expect(mentions.flatMap((usage) => faultsIn(usage.replaceAll(/[[\]…]/g, '')))).toEqual([]);
});

test('the manual names every command', async () => {
  const { program } = await parser('mentions');
  const lines = manualPages().flatMap((page) => [...codeSpansOn(page), ...examplesOn(page).map((one) => one.command)]);
  const named = [...listedCommands(), ...lines].join('\n');

  const paths = everyCommand(program).map((command) => pathOf(command).replace('landgate ', ''));

  expect(paths.filter((path) => !named.includes(path))).toEqual([]);
});

test('a wrong command, option, value or number of arguments is found, wherever the call stands', async () => {
  const [whole, mentions] = [await parser('whole lines'), await parser('mentions')];
  const wrong = [
    'landgate sumbit',
    'cd app && landgate task close T-1 --resaon x',
    'cd "$(A=1 landgate task priority T-1 high)"',
    'sudo -u landgate -H landgate whoami me',
    'landgate help project ad',
  ];

  for (const line of wrong) expect([...whole.faultsIn(line), ...mentions.faultsIn(line)], line).toHaveLength(2);
  expect(whole.faultsIn('landgate task close T-1')).toHaveLength(1);
  expect(mentions.faultsIn('landgate task close')).toEqual([]);
});
