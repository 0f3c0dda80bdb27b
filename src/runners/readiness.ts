import { isNamedIn } from '../broker/authority/is-named-in.js';
import { maySee } from '../broker/authority/sight.js';
import { liveTokensOf } from '../broker/authority/tokens.js';
import { projectNamed } from '../broker/settings/projects.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Repository } from '../git-socket/repository/repository.js';
import type { Output } from '../protocol/operations/operations.js';
import { Refusal } from '../protocol/refusal.js';
import type { RunnerSettings, WorkersRunner } from '../protocol/settings/runner-settings.js';
import { webhookKey } from '../protocol/signed-webhook.js';
import { requireRedisPackages } from './redis-packages.js';
import { serviceRedisUrl } from './redis-url.js';
import { rosterOf } from './roster.js';

type Check = Output<'check_health'>['checks'][number];

/** Throws if the service lacks something that no wait would bring. */
export function requireReady({ broker, project }: Repository, runner: RunnerSettings): void {
  if (runner.kind === 'workers') {
    requireRedisPackages();
    serviceRedisUrl();
  }
  if (runner.kind === 'webhook') webhookKey(runner);
  if (runner.kind === 'staging' && !projectNamed(broker, project).mirror) {
    throw new Error(`A staging branch needs a mirror. A person runs: landgate project forge ${project} --mirror URL`);
  }
}

/** The cause, with the next step if the error has one. */
export function explain(error: unknown): string {
  return error instanceof Refusal ? `${error.message} ${error.next}` : (error as Error).message;
}

/** Only a warning: runs wait for a worker, and a pool may be meant to be empty at times. */
function checkPool({ broker, project }: Repository, runner: WorkersRunner): Omit<Check, 'name'> {
  const { pool } = runner;
  const workers = rosterOf(broker).serving(runner, project);
  if (workers.length === 0) {
    const detail = `The pool ${pool} has no worker for this gate, so its runs wait. Start one: landgate worker --pool ${pool}`;
    return { state: 'warning', detail };
  }
  const problems = workers.flatMap(({ worker, problem }) =>
    problem?.project === project ? `The worker ${worker} could not carry out ${problem.run}: ${problem.cause}` : [],
  );
  return problems.length > 0
    ? { state: 'warning', detail: problems.join(' ') }
    : { state: 'ok', detail: `The pool ${pool} has ${workers.map(({ worker }) => worker).join(', ')}.` };
}

function checkRunner(repository: Repository, runner: RunnerSettings): Omit<Check, 'name'> {
  const { broker } = repository;
  try {
    requireReady(repository, runner);
  } catch (error) {
    return { state: 'failed', detail: explain(error) };
  }
  if (runner.kind === 'staging' && runner.checks)
    return { state: 'ok', detail: `The gate's result is that of the forge's checks: ${runner.checks.join(', ')}.` };
  const able = [...broker.business.instances.values()]
    .filter((instance) => isNamedIn(runner.reporters, instance) && liveTokensOf(broker, instance.name).length > 0)
    .filter((instance) => maySee(instance, repository.project))
    .map(({ name }) => name);
  return able.length > 0
    ? { state: 'ok', detail: `The gate runs elsewhere (${runner.kind}), and ${able.join(' or ')} reports.` }
    : {
        state: 'failed',
        detail: `No reporter (${runner.reporters.join(', ')}) has a token. Make one: landgate token create INSTANCE`,
      };
}

/** The checks of each project whose gate runs on other machines. It contacts none of them. */
export function checkRunners(socket: GitSocket): Check[] {
  return socket.repositories().flatMap((repository) => {
    const { runner } = projectNamed(socket.broker, repository.project).gate;
    if (!runner) return [];
    const checks = [{ name: `${repository.project}: runner`, ...checkRunner(repository, runner) }];
    if (runner.kind === 'workers')
      checks.push({ name: `${repository.project}: workers`, ...checkPool(repository, runner) });
    return checks;
  });
}
