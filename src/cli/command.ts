import { type Command, InvalidArgumentError, Option } from 'commander';

/** Adds a command. `usage` is its name and arguments, such as `show <task>`; examples leave out `landgate`. */
export function command(
  parent: Command,
  usage: string,
  description: string,
  ...examples: [string, ...string[]]
): Command {
  const lines = examples.map((example) => `  landgate ${example}`).join('\n');
  return parent
    .command(usage)
    .description(description)
    .addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${lines}`);
}

export interface UsingDecision {
  decision?: string;
}

export function decisionOption(): Option {
  return new Option('--decision <id>', 'an approved decision of yours, if the action is outside your grants');
}

export function homeOption(): Option {
  return new Option('--home <folder>', 'the home folder (default: LANDGATE_HOME, or under the XDG data folder)');
}

export interface Waiting {
  wait?: boolean;
  waitSeconds?: number;
}

/** Adds `--wait` and `--wait-seconds`, named like the operations' fields. */
export function withWait(target: Command, until: string): Command {
  return target.option('--wait', `answer only ${until}`).addOption(waitSecondsOption().implies({ wait: true }));
}

export function waitSecondsOption(): Option {
  return new Option('--wait-seconds <n>', 'stop waiting after this long').argParser(positiveNumber);
}

export function integer(value: string): number {
  if (!/^-?\d+$/.test(value)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(value);
}

export function portNumber(value: string): number {
  const port = integer(value);
  if (port < 0 || port > 65_535) throw new InvalidArgumentError('Expected a port from 0 to 65535.');
  return port;
}

export function positiveNumber(value: string): number {
  if (!(Number(value) > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return Number(value);
}

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
