import { join } from 'node:path';
import { gitDirOf } from '../../src/git-socket/repository/bare-repository.js';
import { connect } from '../../src/protocol/client.js';
import type { Home } from '../../src/protocol/home.js';
import { initHome } from '../../src/server/init-home.js';
import { startService } from '../../src/server/start-service.js';
import { isolatedEnv } from '../isolated-env.js';
import { Agent } from './agent.js';
import { FIRST_FILES, SETTINGS } from './project.js';
import { commitAll, git, type Scene } from './scene.js';
import { ServiceConnection } from './service-connection.js';

const CODERS = Array.from({ length: 6 }, (_, index) => `coder-${index + 1}`);

/** A home with the project `app`, and the agents that will keep it busy. */
export async function setScene(
  folder: string,
  homeFolder: string,
): Promise<{ home: Home; scene: Scene; agents: Agent[] }> {
  const env = isolatedEnv(folder);
  const source = join(folder, 'source.git');
  await git(env, source, ['init', '--quiet', '--bare', '--initial-branch=main']);
  const start = await commitAll({ env, source }, 'refs/heads/main', undefined, [FIRST_FILES]);

  const { home, token } = await initHome(homeFolder, {});
  const tokens = new Map([['human', token]]);
  const service = await startService({ home: home.root, port: 0 });
  try {
    const person = connect({ url: service.url, token });
    await person('add_project', { name: 'app', from: source, ...SETTINGS });
    for (const name of CODERS) await person('add_instance', { name, role: 'coder' });
    for (const instance of [...CODERS, 'reviewer', 'merge-gate', 'cto'])
      tokens.set(instance, (await person('create_token', { instance })).token);
  } finally {
    await service.stop();
  }
  const scene = {
    line: new ServiceConnection(),
    env,
    served: gitDirOf(home, 'app'),
    source,
    tokens,
    receipts: [],
    prunedAt: 0,
    setbacks: 0,
  };
  return { home, scene, agents: CODERS.map((name) => new Agent(scene, name, start)) };
}
