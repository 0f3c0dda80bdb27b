import { isNamedIn } from '../broker/business.js';
import { projectNamed } from '../broker/projects.js';
import { liveTokensOf } from '../broker/tokens.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Repository } from '../git-socket/repository.js';
import type { Output } from '../protocol/operations.js';
import type { RunnerSettings } from '../protocol/runner-settings.js';
import { webhookKey } from '../protocol/signed-webhook.js';
import { serviceRedisUrl } from './redis-url.js';

type Check = Output<'check_health'>['checks'][number];

/** Throws if the service lacks something that no wait would bring. */
export function requireReady({ broker, project }: Repository, runner: RunnerSettings): void {
  if (runner.kind === 'workers') serviceRedisUrl();
  if (runner.kind === 'webhook') webhookKey(runner);
  if (runner.kind === 'staging' && !projectNamed(broker, project).mirror) {
    throw new Error(`A staging branch needs a mirror. A person runs: landgate project forge ${project} --mirror URL`);
  }
}

function checkRunner(repository: Repository, runner: RunnerSettings): Omit<Check, 'name'> {
  const { broker } = repository;
  try {
    requireReady(repository, runner);
  } catch (error) {
    return { state: 'failed', detail: (error as Error).message };
  }
  const able = [...broker.business.instances.values()]
    .filter((instance) => isNamedIn(runner.reporters, instance) && liveTokensOf(broker, instance.name).length > 0)
    .map(({ name }) => name);
  return able.length > 0
    ? { state: 'ok', detail: `The gate runs elsewhere (${runner.kind}), and ${able.join(' or ')} reports.` }
    : {
        state: 'failed',
        detail: `No reporter (${runner.reporters.join(', ')}) has a token. Make one: landgate token create INSTANCE`,
      };
}

/** One check for each project whose gate runs on other machines. It contacts none of them. */
export function checkRunners(socket: GitSocket): Check[] {
  return socket.repositories().flatMap((repository) => {
    const { runner } = projectNamed(socket.broker, repository.project).gate;
    return runner ? { name: `${repository.project}: runner`, ...checkRunner(repository, runner) } : [];
  });
}
