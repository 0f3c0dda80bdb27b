import { statSync } from 'node:fs';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { listWebhooks } from '../../broker/messages/webhooks.js';
import type { Business } from '../../broker/settings/business.js';
import { projectBusy } from '../../broker/settings/outages.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { type GitSocket, remoteOf } from '../../git-socket/git-socket.js';
import { lookForDrift } from '../../git-socket/projects/look-for-drift.js';
import { endsWithin } from '../../git-socket/projects/patience.js';
import { diagnose, requireSound, stallOf } from '../../git-socket/repository/damage.js';
import { PROBE_REF, restoreHooks } from '../../git-socket/repository/hooks.js';
import { configureRepository } from '../../git-socket/repository/repository-setup.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { GitFailure } from '../../git/git-failure.js';
import { EMPTY_TREE, gitText, runGit } from '../../git/start-git.js';
import { writeCommit } from '../../git/write-commit.js';
import { checkNode } from '../../protocol/least-node.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { everyVariant } from '../../protocol/settings/branch-settings.js';
import { everyStep } from '../../protocol/settings/gate-settings.js';
import { sandboxProblem } from '../../sandbox/probe.js';
import { usageProblem } from '../../sandbox/usage.js';
import { ownerWarnings, peopleWarnings } from './check-people.js';

type Check = Output<'check_health'>['checks'][number];

/** How long `doctor` waits for one project. */
const ANSWER_SECONDS = 20;

const check = (name: string, state: Check['state'], detail: string): Check => ({ name, state, detail });

async function checkGit(): Promise<Check> {
  const version = await gitText('.', ['version']);
  const [major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(version) ?? []).slice(1).map(Number);
  return major * 100 + minor >= 239
    ? check('git', 'ok', version)
    : check('git', 'failed', `${version}; Landgate needs 2.39 or later.`);
}

function checkPermissions({ broker }: GitSocket): Check {
  const { root } = broker.home;
  const { mode, uid } = statSync(root);
  if (mode & 0o077) return check('permissions', 'failed', `Other users can enter ${root}. Set its mode to 700.`);
  return check(
    'permissions',
    'ok',
    `Only user ${uid} can enter ${root}. An agent that runs unsandboxed as that user can do anything to it.`,
  );
}

async function checkSandbox({ broker }: GitSocket): Promise<Check> {
  const gates = [...broker.business.projects].flatMap(([name, project]) =>
    everyVariant(project).flatMap(({ settings: { gate } }) => (gate.runner ? [] : { name, gate })),
  );
  const unconfined = gates.filter(({ gate }) => gate.sandbox === 'none' && everyStep(gate).length > 0);
  const open = [...new Set(unconfined.map(({ name }) => name))];
  const problem = await sandboxProblem();
  if (problem)
    return check('sandbox', gates.some(({ gate }) => gate.sandbox === 'bwrap') ? 'failed' : 'warning', problem);
  if (open.length > 0)
    return check('sandbox', 'warning', `The gate of ${open.join(', ')} has none, so a candidate can write the home.`);
  return check('sandbox', 'ok', 'bubblewrap works.');
}

/** `problem` is why this machine cannot tell what a step uses. A worker says so in the log of each run. */
export function checkLimits({ projects }: Pick<Business, 'projects'>, problem = usageProblem()): Check[] {
  return [...projects].flatMap(([project, settings]) => {
    const gates = everyVariant(settings).flatMap(({ settings: { gate } }) => (gate.limits && !gate.runner ? gate : []));
    const name = `${project}: limits`;
    if (gates.length === 0) return [];
    if (problem) return check(name, 'warning', `This machine cannot enforce the gate's limits: ${problem}.`);
    return gates.some(({ sandbox }) => sandbox === 'none')
      ? check(name, 'warning', "With no sandbox, the gate's limits miss a process whose parent has ended.")
      : check(name, 'ok', 'A step that goes over one is stopped.');
  });
}

function checkWebhooks({ broker }: GitSocket): Check[] {
  return listWebhooks(broker).webhooks.map(({ name, failure, failingSince }) =>
    failure
      ? check(`webhook ${name}`, 'failed', `Since ${failingSince}: ${failure}`)
      : check(`webhook ${name}`, 'ok', 'Its last delivery, if any, was taken.'),
  );
}

/** Really pushes, by file path. */
async function checkDirectPush({ project, gitDir, writers }: Repository): Promise<Check> {
  const name = `${project}: direct push`;
  const commit = await writeCommit(gitDir, { tree: EMPTY_TREE, parents: [], message: 'doctor' });
  const failure = await runGit(gitDir, ['push', gitDir, `+${commit}:${PROBE_REF}`]).then(
    () => undefined,
    (error: unknown) => error,
  );
  if (failure instanceof GitFailure && failure.stderr.includes('landgate: direct-push'))
    return check(name, 'ok', 'A push by file path was refused.');
  await runGit(gitDir, ['update-ref', '-d', PROBE_REF], { descriptors: [writers.descriptor] });
  return check(name, 'failed', `No hook refused a push by file path. Is ${gitDir} on a disk that is mounted noexec?`);
}

async function checkProject(socket: GitSocket, repository: Repository): Promise<Check[]> {
  const { broker, project, gitDir } = repository;
  await lookForDrift(repository);
  const restored = [...restoreHooks(repository), ...(await configureRepository(gitDir, remoteOf(socket.url, project)))];
  const drifted = protectedBranches(broker, projectNamed(broker, project))
    .filter((branch) => branch.drifted)
    .map(({ branch }) => branch);
  return [
    restored.length > 0
      ? check(`${project}: hooks`, 'warning', `Changed, and now restored: ${restored.join(', ')}.`)
      : check(`${project}: hooks`, 'ok', 'They are as shipped.'),
    await checkDirectPush(repository),
    drifted.length > 0
      ? check(
          `${project}: branches`,
          'failed',
          `branch-drifted: ${drifted.join(', ')}. For each, run: landgate reconcile ${project} BRANCH`,
        )
      : check(`${project}: branches`, 'ok', 'Each protected branch is at its recorded tip.'),
  ];
}

async function checkRepository(socket: GitSocket, repository: Repository): Promise<Check[]> {
  const { broker, project } = repository;
  const failed = (error: unknown): Check[] => {
    const detail = error instanceof Refusal ? `${error.code}: ${error.message}` : (error as Error).message;
    return [check(`${project}: repository`, 'failed', detail)];
  };
  const known = stallOf(repository) ?? repository.obstacle;
  if (known) return failed(known);
  if (!broker.business.projects.has(project)) return [];
  const checks = requireSound(repository)
    .then(() => repository.withLock(() => {}))
    .then(() => checkProject(socket, repository))
    .catch(async (error: unknown) => failed(await diagnose(repository, error)));
  if (await endsWithin(ANSWER_SECONDS * 1000, checks)) return checks;
  return failed(projectBusy(project, `Its lock, or git, did not answer in ${ANSWER_SECONDS} s.`));
}

/** `further` holds the checks of the layers above this one. */
export async function checkHealth(socket: GitSocket, further: Check[]): Promise<Output<'check_health'>> {
  await socket.patrol();
  const problem = socket.broker.businessProblem;
  const business = problem
    ? check('business', 'failed', problem.message)
    : check('business', 'ok', 'The file on disk is in force.');
  const checks = [
    await checkGit(),
    checkNode('node'),
    checkPermissions(socket),
    business,
    ...peopleWarnings(socket.broker.business).map((detail) => check('people', 'warning', detail)),
    ...ownerWarnings(socket.broker).map((detail) => check('code owners', 'warning', detail)),
    ...checkWebhooks(socket),
    await checkSandbox(socket),
    ...checkLimits(socket.broker.business),
    ...further,
  ];
  for (const repository of socket.listed()) checks.push(...(await checkRepository(socket, repository)));
  return { ok: checks.every(({ state }) => state !== 'failed'), checks };
}
