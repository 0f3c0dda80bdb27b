import type { Command } from 'commander';
import type { Output, Request } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import { mergePatch } from '../../protocol/merge-patch.js';
import { printable } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { command, decisionOption, type UsingDecision } from '../command.js';
import { EXIT } from '../failure.js';
import {
  changeForge,
  credentialFrom,
  withForgeOptions,
  withSecretOptions,
  withUndoingOptions,
} from '../forge-options.js';
import { facts, indent, type Lines, note, quoted, show, wantsJson } from '../output.js';
import { withProgress } from '../progress.js';
import { type ProjectFlags, settingsFrom, unsetOption, withProjectOptions } from '../project-options.js';
import { call, perform } from '../service.js';
import { resolveSource } from '../source-location.js';
import { branchLine } from '../views/branch.js';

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

async function addProject(name: string, options: ProjectFlags & { from?: string }, self: Command): Promise<void> {
  const settings = await settingsFrom(options);
  if (!Object(settings.gate).steps)
    self.error('error: state the gate with --gate COMMAND, or go without one with --no-gate');
  const from = options.from && resolveSource(options.from);
  const request = mergePatch(settings, {
    name,
    from,
    credential: await credentialFrom(options),
  }) as Request<'add_project'>;

  const added = await withProgress(call('add_project', request), () => `Importing ${name}`);
  const started = added.branches.some(({ tip }) => tip);
  show(added, () => [
    projectLines(added),
    added.warnings.map((warning) => `Warning: ${warning}`),
    !started && `Next: push a first branch, then: landgate branch create ${name} ${added.defaultBranch} COMMIT`,
    started && added.steps.length > 0 && `Next, see that the gate passes on the tip: landgate gate try ${name}`,
  ]);
}

async function setProject(project: string, options: ProjectFlags, self: Command): Promise<void> {
  const [settings, credential] = [await settingsFrom(options), await credentialFrom(options)];
  if (Object.keys(settings).length === 0 && credential === undefined)
    self.error('error: name a setting to change, such as --gate COMMAND or --set KEY=VALUE');
  await perform('set_project', { project, settings, credential }, (after) => {
    const changed = [...after.changed, ...(credential === undefined ? [] : ['the forge token'])];
    return [
      changed.length > 0 ? `Changed: ${changed.join(', ')}.` : 'Nothing changed: those are its settings already.',
      projectLines(after),
      after.warnings.map((warning) => `Warning: ${warning}`),
    ];
  });
}

async function removeProject(project: string, { reason, yes }: { reason?: string; yes?: boolean }): Promise<void> {
  if (process.stdin.isTTY && !yes && !wantsJson) {
    const { confirmed } = await import('../ask.js');
    const question = `Remove ${project}, close its open tasks and set its repository aside?`;
    if (!(await confirmed(printable(question)))) {
      process.exitCode = EXIT.refused;
      return note(`${project} stays.`);
    }
  }
  const removed = await withProgress(call('remove_project', { project, reason }), () => `Removing ${project}`);
  show(removed, ({ closed, folder }) => [
    `${project} is removed, and its name is free.`,
    facts({ closed: closed.join(', '), 'set aside in': folder }),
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
  const project = command(program, 'project', 'Import, change, list and remove projects', example);

  const add = command(project, 'add <name>', 'Import a repository and guard it', example).option(
    '--from <source>',
    "a URL, or a path on the service's machine (default: start empty)",
  );
  withProjectOptions(add, { isNew: true }).action(addProject);

  const set = command(
    project,
    'set <name>',
    "Change a project's settings; what you leave out stays",
    "project set app --gate 'make check' --slots 2",
    'project set app --set gate.reuse=false --unset peoplePaths',
  );
  withUndoingOptions(withProjectOptions(set, { isNew: false }))
    .addOption(unsetOption())
    .action(setProject);

  command(project, 'remove <name>', 'Set a project aside, and free its name', 'project remove app')
    .option('--reason <text>', 'why, for the trail and for those whose tasks it closes')
    .option('-y, --yes', 'do not ask first, even at a terminal')
    .action(removeProject);

  const forge = command(
    project,
    'forge <name>',
    "Show or change a project's mirror, forge, Git LFS store and their secrets",
    'project forge app --mirror https://github.com/acme/app.git --forge-token-file token.txt',
    "project forge app --forge github --bot 'dependabot[bot]'",
  );
  withSecretOptions(withUndoingOptions(withForgeOptions(forge))).action(changeForge);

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
