import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DEFAULT_PORT, shipped } from '../protocol/home.js';
import type { Command } from '../sandbox/command.js';
import { expandHome } from '../sandbox/host-paths.js';
import { landgateFolders } from '../sandbox/mounts.js';
import { runSandboxed } from '../sandbox/run-sandboxed.js';
import { runUnsandboxed } from '../sandbox/run-unsandboxed.js';
import { findToolchain, furnishHome } from '../sandbox/toolchain/toolchain.js';
import type { Toolchain } from '../sandbox/toolchain/user.js';
import type { AgentJob } from './agent-job.js';
import { startApiProxy } from './api-proxy.js';
import type { Kit } from './run-kit.js';
import { secretFiles, upstreamProxy } from './run-variables.js';

const INSIDE = { files: '/landgate/run', home: '/landgate/home', service: '/landgate/service.sock' };
const PROXY_SOCKET = 'proxy.sock';
const PROXY_PORT = DEFAULT_PORT + 1;
const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'];

/** The world as a run's programs find it. */
interface Confinement {
  kit: Kit;
  url: string;
  env: Record<string, string>;
  run(command: Command, writesWorkspace: boolean): Promise<number>;
  release(): Promise<void>;
}

/** What `landgate` needs in order to run, wherever a package manager has put its dependencies. */
function installation(): string[] {
  const dependencies = createRequire(import.meta.url).resolve.paths('zod') ?? [];
  const own = ['bin', 'dist', 'package.json'].map((part) => shipped(part));
  return [process.execPath, ...own, ...dependencies.filter((folder) => folder.endsWith('/node_modules'))];
}

/** To choose a version is to choose a program, so a workspace may only where its agent can run its code anyway. */
function equip({ instance }: AgentJob, kit: Kit, seen: Kit, workspaces: string): Toolchain {
  const runsCode = instance.role.tools.includes('bash');
  const toolchain = findToolchain(process.env, runsCode ? { home: seen.home, checkout: workspaces } : undefined);
  furnishHome(kit.home, toolchain);
  return toolchain;
}

export function unconfined(job: AgentJob, kit: Kit, workspaces: string): Confinement {
  return { kit, url: job.url, env: equip(job, kit, kit, workspaces).env, run: runUnsandboxed, release: async () => {} };
}

/** `workspaces` is the instance's own folder, which holds a clone for each project. */
export async function confine(
  job: AgentJob,
  kit: Kit,
  workspaces: string,
  note: (text: string) => void,
): Promise<Confinement> {
  const { home, launch, instance } = job;
  const toolchain = equip(job, kit, INSIDE, workspaces);
  const network = instance.role.network === 'full';
  const hasProxy = instance.role.network === 'api-only';
  const sockets = {
    [DEFAULT_PORT]: INSIDE.service,
    ...(hasProxy && { [PROXY_PORT]: join(INSIDE.files, PROXY_SOCKET) }),
  };
  const bridge = [process.execPath, shipped('dist', 'sandbox', 'bridge.js'), JSON.stringify(sockets)];
  const env = Object.entries(toolchain.env).filter(([name]) => network || !/_proxy$/i.test(name));
  const proxies = hasProxy ? PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${PROXY_PORT}`]) : [];
  const refused = (target: string): void => note(`refused a connection to ${target}, which is not in launch.apiHosts`);
  const openProxy = (): ReturnType<typeof startApiProxy> =>
    startApiProxy(join(kit.files, PROXY_SOCKET), { hosts: launch.apiHosts, upstream: upstreamProxy(job) }, refused);

  return {
    kit: INSIDE,
    url: network ? job.url : `http://127.0.0.1:${DEFAULT_PORT}`,
    env: Object.fromEntries([...env, ...proxies]),
    release: hasProxy ? await openProxy() : async () => {},
    run: (command, writable) =>
      runSandboxed(
        {
          reads: [...toolchain.paths, ...installation(), ...launch.readPaths.map(expandHome)],
          hides: [...landgateFolders(home), ...secretFiles(job)],
          binds: [
            { from: workspaces, to: workspaces, writable },
            { from: kit.files, to: INSIDE.files },
            { from: kit.home, to: INSIDE.home, writable: true },
            ...(network ? [] : [{ from: home.socket, to: INSIDE.service }]),
          ],
          network,
        },
        network ? command : { ...command, argv: [...bridge, ...command.argv] },
      ),
  };
}
