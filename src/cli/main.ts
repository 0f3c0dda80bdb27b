import { Command } from 'commander';
import { ALL_GROUPS } from './all-commands.js';
import { reportFailure } from './failure.js';
import { answerHelp } from './help.js';
import { printError } from './output.js';

const program = new Command('landgate')
  .description('A merge gate for repositories that many coding agents and a few people work on.')
  .option('--json', "print the operation's output, or the error, as JSON")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ writeErr: (text) => printError(text.trimEnd()) })
  .showHelpAfterError('Add --help to see the usage and an example.')
  .exitOverride()
  .addHelpText(
    'after',
    '\nExit status: 0 done, 1 refused, 2 wrong usage, 3 service unreachable.\n\nExample:\n  landgate help submit',
  );

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

async function main(): Promise<void> {
  const name = process.argv.slice(2).find((argument) => !argument.startsWith('-') && argument !== 'help') ?? '';
  const named = ALL_GROUPS.filter(({ commands }) => commands.includes(name));
  if (named.length === 0) {
    const { version } = await import('./version.js');
    program.version(version, '-V, --version', 'print the version');
  }
  for (const group of named.length > 0 ? named : ALL_GROUPS) {
    program.commandsGroup(`${group.heading}:`);
    (await group.load()).register(program);
  }
  answerHelp(program, process.argv.slice(2));
  await program.parseAsync();
}

main().catch((error: unknown) => {
  process.exitCode = reportFailure(error);
});
