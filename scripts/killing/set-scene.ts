import { join } from 'node:path';
import { gitDirOf } from '../../src/git-socket/repository/bare-repository.js';
import { connect } from '../../src/protocol/client.js';
import type { Home } from '../../src/protocol/home.js';
import { initHome } from '../../src/server/init-home.js';
import { startService } from '../../src/server/start-service.js';
import { isolatedEnv } from '../isolated-env.js';
import { Agent, git, POISON, type Scene } from './agent.js';
import { ServiceConnection } from './service-connection.js';

const CODERS = Array.from({ length: 6 }, (_, index) => `coder-${index + 1}`);
const FIRST_COMMIT =
  'commit refs/heads/main\nmark :1\ncommitter coder <coder@example.com> now\ndata 5\nStart\n\nget-mark :1\n';

/** A home with the project `app`, which lands in batches, and the agents that will keep it busy. */
export async function setScene(folder: string): Promise<{ home: Home; scene: Scene; agents: Agent[] }> {
  const env = isolatedEnv(folder);
  const source = join(folder, 'source.git');
  await git(env, source, ['init', '--quiet', '--bare', '--initial-branch=main']);
  const start = await git(env, source, ['fast-import', '--quiet', '--date-format=now'], FIRST_COMMIT);

  const { home, token } = await initHome(join(folder, 'home'), {});
  const tokens = new Map([['human', token]]);
  const service = await startService({ home: home.root, port: 0 });
  try {
    const person = connect({ url: service.url, token });
    const steps = [{ name: 'test', run: `sleep 0.1; test ! -e ${POISON}` }];
    await person('add_project', { name: 'app', from: source, gate: { steps, sandbox: 'none', batch: 4, slots: 2 } });
    for (const name of CODERS) await person('add_instance', { name, role: 'coder' });
    for (const instance of [...CODERS, 'reviewer', 'merge-gate', 'cto'])
      tokens.set(instance, (await person('create_token', { instance })).token);
  } finally {
    await service.stop();
  }
  const scene = { line: new ServiceConnection(), env, served: gitDirOf(home, 'app'), source, tokens, receipts: [] };
  return { home, scene, agents: CODERS.map((name) => new Agent(scene, name, start)) };
}
