import { readFile } from 'node:fs/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Request } from '../protocol/client.js';
import { type JsonObject, mergePatch } from '../protocol/merge-patch.js';
import { STRATEGIES } from '../protocol/strategies.js';
import { integer, positiveNumber, repeated } from './command.js';
import { type ForgeFlags, forgeFrom, mirrorFrom, withForgeOptions } from './forge-options.js';
import { parseJsonObject } from './json-input.js';

type NewProject = Request<'add_project'>;

export interface ProjectFlags
  extends ForgeFlags,
    Pick<NewProject, 'protect' | 'strategy' | 'twoPerson' | 'codeOwners' | 'requireTask'>,
    Pick<NewProject['gate'], 'sandbox' | 'slots' | 'batch' | 'retries' | 'early' | 'network'> {
  gate?: string[] | false;
  timeout?: number;
  peoplePath?: string[];
  testPath?: string[];
  review?: string[] | false;
  settings?: string;
  set?: JsonObject[];
  unset?: JsonObject[];
}

function patchAt(key: string, value: unknown): JsonObject {
  const names = key.split('.');
  if (names.includes('')) throw new InvalidArgumentError('Expected a key such as gate.slots.');
  return names.reduceRight((inner, name) => ({ [name]: inner }), value) as JsonObject;
}

function valueOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^\s*[[{"]/.test(text)) throw new InvalidArgumentError(`The value is not JSON: ${(error as Error).message}.`);
    return text;
  }
}

function assignment(text: string, earlier: JsonObject[] = []): JsonObject[] {
  const at = text.indexOf('=');
  if (at < 0) throw new InvalidArgumentError('Expected KEY=VALUE.');
  return [...earlier, patchAt(text.slice(0, at), valueOf(text.slice(at + 1)))];
}

export function unsetOption(): Option {
  return new Option('--unset <key>', 'put a setting back to its default; may be repeated').argParser(
    (key: string, earlier: JsonObject[] | undefined) => [...(earlier ?? []), patchAt(key, null)],
  );
}

/** The options that `project add` and `project set` share. Only a new project takes the defaults that the help names. */
export function withProjectOptions(command: Command, { isNew }: { isNew: boolean }): Command {
  const unless = (value: string): string => (isNew ? ` (default: ${value})` : '');
  command
    .option('--gate <command>', 'a shell command that must pass; repeat it for more steps', repeated)
    .option('--no-gate', 'land without running anything')
    .option('--protect <branch>', `a branch or a pattern; may be repeated${unless("the source's default")}`, repeated)
    .addOption(new Option('--strategy <name>', `how work lands${unless('merge')}`).choices(STRATEGIES))
    .option(
      '--review <from>',
      'a rule: one approval from these comma-separated roles or groups; may be repeated',
      repeated,
    )
    .option('--no-review', 'require no review')
    .option('--people-path <glob>', 'a change here needs the decision of a person; may be repeated', repeated)
    .option('--test-path <glob>', 'tests or their settings, which are checked for flags; may be repeated', repeated)
    .option('--code-owners', "each changed file needs an owner's approval, by the tip's CODEOWNERS")
    .option('--no-code-owners', 'take no notice of CODEOWNERS')
    .option('--two-person', 'people may not approve their own work either')
    .option('--no-two-person', 'people may approve their own work')
    .option('--require-task', 'take work only for a task that a pm or a person opened')
    .option('--no-require-task', 'a submit may open its own task')
    .addOption(new Option('--sandbox <kind>', `where the gate runs${unless('bwrap')}`).choices(['bwrap', 'none']))
    .option('--network', `let the gate reach the network${unless('on')}`)
    .option('--no-network', 'cut the gate off from the network')
    .option('--timeout <seconds>', 'the time limit of a gate run', positiveNumber)
    .option('--slots <n>', 'how many gate runs go at once', integer)
    .option('--batch <n>', 'how many landings one green run may cover', integer)
    .option('--retries <n>', 'how often a failed step is run again', integer)
    .option('--early', `gate submitted candidates in spare slots${unless('on in a sandbox')}`)
    .option('--no-early', 'gate landings only')
    .option('--settings <file>', 'a JSON file of project settings, as in business.json; options override it')
    .option('--set <key=value>', 'any setting, such as gate.reuse=false, as JSON or text; may be repeated', assignment);
  return withForgeOptions(command);
}

export function stepsOf(gate: string[] | false): NewProject['gate']['steps'] {
  return gate ? gate.map((run, index) => ({ name: gate.length > 1 ? `step-${index + 1}` : 'test', run })) : [];
}

/** What the options say, as a merge patch: the file's settings, then the named options, then `--set` and `--unset`. */
export async function settingsFrom(flags: ProjectFlags): Promise<JsonObject> {
  const { protect, strategy, twoPerson, requireTask, review, sandbox, slots, batch, retries, network, early } = flags;
  const file = flags.settings ? parseJsonObject(await readFile(flags.settings), flags.settings) : {};
  const steps = flags.gate === undefined ? undefined : stepsOf(flags.gate);
  const gate = { steps, sandbox, slots, batch, retries, network, early, timeoutSeconds: flags.timeout };
  const named = {
    protect,
    strategy,
    twoPerson,
    codeOwners: flags.codeOwners,
    requireTask,
    reviews: review === false ? [] : review?.map((rule) => ({ from: rule.split(',') })),
    peoplePaths: flags.peoplePath,
    testPaths: flags.testPath,
    mirror: mirrorFrom(flags),
    forge: forgeFrom(flags),
    lfsUrl: flags.lfsUrl === false ? null : flags.lfsUrl,
    gate: Object.values(gate).some((value) => value !== undefined) ? gate : undefined,
  };
  const patches = [named, ...(flags.set ?? []), ...(flags.unset ?? [])];
  return patches.reduce((all: JsonObject, patch) => mergePatch(all, patch, 'keep'), file);
}
