import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import type { Output, Request } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { command, decisionOption, integer, positiveNumber, repeated, type UsingDecision } from '../command.js';
import { changeForge, credentialFrom, type ForgeFlags, mirrorFrom, withForgeOptions } from '../forge-options.js';
import { parseJsonObject } from '../json-input.js';
import { facts, indent, type Lines, quoted, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { resolveSource } from '../source-location.js';
import { branchLine } from '../views/branch.js';

type NewProject = Request<'add_project'>;

interface AddOptions
  extends ForgeFlags,
    Pick<NewProject, 'from' | 'protect' | 'strategy' | 'twoPerson' | 'requireTask'>,
    Pick<NewProject['gate'], 'sandbox' | 'slots' | 'batch' | 'retries' | 'early' | 'network'> {
  gate?: string[] | false;
  timeout?: number;
  peoplePath?: string[];
  review?: string[] | false;
  settings?: string;
}

function given(values: object): object {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

function stepsOf(gate: string[] | false): NewProject['gate']['steps'] {
  return gate ? gate.map((run, index) => ({ name: gate.length > 1 ? `step-${index + 1}` : 'test', run })) : [];
}

function projectLines(project: Output<'list_projects'>['projects'][number]): Lines {
  return [
    project.name,
    facts({
      remote: project.remote,
      protects: project.protect.join(', '),
      strategy: project.strategy,
      'gate steps': project.steps.join(', ') || 'none',
      sandbox: project.sandbox,
      'Git LFS': project.lfsUrl,
    }),
    indent(project.branches.map(branchLine)),
  ];
}

async function addProject(name: string, options: AddOptions, self: Command): Promise<void> {
  const { from, protect, strategy, twoPerson, requireTask, review, sandbox, slots, batch, retries } = options;
  const file = options.settings ? parseJsonObject(await readFile(options.settings), options.settings) : {};
  const steps = options.gate === undefined ? undefined : stepsOf(options.gate);
  if (!steps && !file.gate) self.error('error: state the gate with --gate COMMAND, or go without one with --no-gate');
  // Commander gives a lone --no-network the default true, which must not override the file.
  const network = options.network ? undefined : false;
  const gate = {
    steps,
    sandbox,
    slots,
    batch,
    retries,
    network,
    early: options.early,
    timeoutSeconds: options.timeout,
  };
  const reviews = review === false ? [] : review?.map((rule) => ({ from: rule.split(',') }));
  const request = {
    ...file,
    ...given({ name, protect, strategy, twoPerson, requireTask, reviews, peoplePaths: options.peoplePath }),
    ...(from && { from: resolveSource(from) }),
    ...given({ mirror: mirrorFrom(options), lfsUrl: options.lfsUrl, credential: await credentialFrom(options) }),
    gate: { ...(file.gate as object), ...given(gate) },
  } as NewProject;

  const added = await withProgress(call('add_project', request), () => `Importing ${name}`);
  const started = added.branches.some(({ tip }) => tip);
  show(added, () => [
    projectLines(added),
    added.warnings.map((warning) => `Warning: ${warning}`),
    !started && `Next: push a first branch, then: landgate branch create ${name} ${added.defaultBranch} COMMIT`,
    started && added.steps.length > 0 && `Next, see that the gate passes on the tip: landgate gate try ${name}`,
  ]);
}

function specLine({ project, spec_path, spec_commit, confirmed }: Output<'read_spec'>): string {
  if (!spec_commit) return `${project} has no ${spec_path}.`;
  return `${project}:${spec_path} at ${shortCommit(spec_commit)} is ${confirmed ? 'confirmed' : 'not confirmed'}.`;
}

function specLines(spec: Output<'read_spec'>): Lines {
  const unconfirmed = spec.spec_commit !== null && !spec.confirmed;
  return [
    specLine(spec),
    quoted(spec.text),
    unconfirmed && `To confirm this version: landgate spec confirm ${spec.project} ${spec.spec_commit}`,
  ];
}

async function confirmSpec(project: string, commit: string | undefined, { decision }: UsingDecision): Promise<void> {
  const spec = await call('read_spec', { project });
  const current = spec.spec_commit;
  if (!current) throw new Refusal('not-found', specLine(spec), { next: `Land ${spec.spec_path} first.` });
  const spec_commit = commit === undefined || current.startsWith(commit.toLowerCase()) ? current : commit;
  await perform('confirm_spec', { project, spec_commit, decision }, (confirmed) =>
    commit ? specLine(confirmed) : specLines(confirmed),
  );
}

export function register(program: Command): void {
  const example = "project add app --from ~/src/app --gate 'npm ci && npm test'";
  const project = command(program, 'project', 'Import and list repositories', example);

  const add = command(project, 'add <name>', 'Import a repository and guard it', example)
    .option('--from <source>', "a URL, or a path on the service's machine (default: start empty)")
    .option('--gate <command>', 'a shell command that must pass; repeat it for more steps', repeated)
    .option('--no-gate', 'land without running anything')
    .option('--protect <branch>', "a branch or a pattern; may be repeated (default: the source's default)", repeated)
    .addOption(new Option('--strategy <name>', 'how work lands (default: merge)').choices(['merge', 'squash']))
    .option('--review <from>', 'a rule: one approval from these comma-separated roles; may be repeated', repeated)
    .option('--no-review', 'require no review')
    .option('--people-path <glob>', 'a change here needs the decision of a person; may be repeated', repeated)
    .option('--two-person', 'people may not approve their own work either')
    .option('--require-task', 'take work only for a task that a pm or a person opened')
    .addOption(new Option('--sandbox <kind>', 'where the gate runs (default: bwrap)').choices(['bwrap', 'none']))
    .option('--no-network', 'cut the gate off from the network')
    .option('--timeout <seconds>', 'the time limit of a gate run', positiveNumber)
    .option('--slots <n>', 'how many gate runs go at once', integer)
    .option('--batch <n>', 'how many landings one green run may cover', integer)
    .option('--retries <n>', 'how often a failed step is run again', integer)
    .option('--early', 'gate submitted candidates in spare slots (default: on in a sandbox)')
    .option('--no-early', 'gate landings only')
    .option('--settings <file>', 'a JSON file of project settings, as in business.json; options override it');
  withForgeOptions(add).action(addProject);

  const forge = command(
    project,
    'forge <name>',
    "Show or change a project's mirror, Git LFS store and forge token",
    'project forge app --mirror https://github.com/acme/app.git --forge-token-file token.txt',
  );
  withForgeOptions(forge)
    .option('--no-mirror', 'stop mirroring')
    .option('--no-lfs-url', 'forget the Git LFS store')
    .option('--no-forge-token-file', 'forget the token')
    .action(changeForge);

  command(project, 'list', 'List projects, their remotes and protected branches', 'project list').action(() =>
    perform('list_projects', {}, ({ projects }) =>
      projects.length > 0 ? projects.map(projectLines) : `There is no project yet. Add one: landgate ${example}`,
    ),
  );

  const spec = command(program, 'spec', "Read and confirm a project's spec", 'spec show app');

  command(spec, 'show <project>', 'Show the spec, and whether it is confirmed', 'spec show app').action(
    (name: string) => perform('read_spec', { project: name }, specLines),
  );

  command(
    spec,
    'confirm <project> [commit]',
    'Confirm the version of the spec that you read',
    'spec confirm app 4f2a9c1',
  )
    .addOption(decisionOption())
    .action(confirmSpec);
}
