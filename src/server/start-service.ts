import { rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import type { Server as TlsServer } from 'node:tls';
import type { FastifyInstance } from 'fastify';
import { playBuiltins } from '../agents/builtins.js';
import { playRules } from '../agents/play-rules.js';
import { superviseAgentRuns } from '../agents/supervisor.js';
import { requireHome } from '../broker/settings/business-file.js';
import { requireRecord } from '../broker/store/database.js';
import { lockHome } from '../broker/store/home-lock.js';
import { Mirrors } from '../forge/mirrors.js';
import { clearScratch } from '../gate/leftovers.js';
import { GitSocket } from '../git-socket/git-socket.js';
import { homeAt } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';
import { Runners } from '../runners/runners.js';
import { startMaintenance } from '../upkeep/maintenance/maintenance.js';
import { bindRoutes, createApp } from './app.js';
import { callAsBuiltin } from './call-as.js';
import { startEventWebhooks } from './notify/event-webhooks.js';
import { startNotifier } from './notify/notifier.js';
import { publicOrigin } from './public-url.js';
import { followRenewals, readCertificate, type TlsFiles } from './tls.js';
import { listenOnSocket } from './unix-socket.js';

const PATROL_MS = 2000;
/** How long a push, a clone or a wait for a lock may take to end once the service is told to stop. */
const GRACE_MS = 3000;

interface ServiceOptions {
  home: string;
  port: number;
  host?: string;
  log?: boolean;
  /** Where others reach the service, if that is not where it listens. Remotes and links use it. */
  publicUrl?: string;
  tls?: TlsFiles;
}

interface Service {
  url: string;
  socket: string;
  stop(): Promise<void>;
}

async function listenOnPort(app: FastifyInstance, scheme: string, host: string, port: number): Promise<string> {
  await app.listen({ host, port }).catch((error: Error) => {
    throw new Refusal('invalid-request', `The service cannot listen there: ${error.message}.`, {
      next: 'Choose another --port or --host.',
    });
  });
  const { address, port: taken } = app.server.address() as AddressInfo;
  const reachable = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address;
  return `${scheme}://${reachable.includes(':') ? `[${reachable}]` : reachable}:${taken}`;
}

async function closePort(app: FastifyInstance): Promise<void> {
  const impatience = setTimeout(() => app.server.closeAllConnections(), GRACE_MS);
  await app.close();
  clearTimeout(impatience);
}

function startPatrol(socket: GitSocket): () => Promise<void> {
  let round: Promise<void> | undefined;
  const timer = setInterval(() => {
    round ??= socket
      .patrol('where due')
      .catch((error: unknown) => socket.log.error({ err: error }, 'the patrol failed'))
      .finally(() => {
        round = undefined;
      });
  }, PATROL_MS);
  return async () => {
    clearInterval(timer);
    await round;
  };
}

/** Takes the home, recovers it, and serves it. What is started is stopped in the opposite order, also if the start fails. */
export async function startService({
  home: folder,
  port,
  host = '127.0.0.1',
  log = false,
  publicUrl: givenUrl,
  tls,
}: ServiceOptions): Promise<Service> {
  const home = homeAt(folder);
  requireHome(home);
  requireRecord(home.database);
  const publicUrl = givenUrl === undefined ? undefined : publicOrigin(givenUrl);
  const stops: (() => unknown)[] = [lockHome(home)];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= (async () => {
      for (const step of stops.toReversed()) await step();
    })();
    return stopped;
  };

  try {
    const app = createApp(log, tls && readCertificate(tls));
    if (tls) stops.push(followRenewals(app.server as unknown as TlsServer, tls, app.log));
    const socket = await GitSocket.open(home, app.log);
    const runners = new Runners(socket);
    stops.push(() => runners.closeAfter(() => socket.close()), startMaintenance(socket));
    const mirrors = new Mirrors(socket);
    stops.push(() => mirrors.close());
    await clearScratch(home);

    // A caller may come between the opening of the port and the start of the queues.
    let begun = (): void => {};
    const ready = new Promise<void>((resolve) => {
      begun = resolve;
    });
    app.addHook('onRequest', () => ready);
    bindRoutes(app, socket, mirrors, publicUrl);
    await app.ready();
    stops.push(await listenOnSocket(home, (request, response) => app.routing(request, response)), () => closePort(app));
    const url = await listenOnPort(app, tls ? 'https' : 'http', host, port);
    await socket.begin(publicUrl ?? url, runners);
    stops.push(startPatrol(socket));
    stops.push(playBuiltins(socket.broker, socket.log, (name) => callAsBuiltin(socket, mirrors, name)));
    stops.push(playRules(socket), startNotifier(socket), startEventWebhooks(socket));

    // A certificate is for the public name, so with one even local commands go by that.
    const localUrl = (tls && publicUrl) ?? url;
    stops.push(superviseAgentRuns(socket.broker, socket.log, localUrl));
    writeFileSync(home.address, `${localUrl}\n`);
    stops.push(() => rmSync(home.address, { force: true }));
    stops.push(() => void setTimeout(() => socket.endWaits(), GRACE_MS).unref());
    begun();
    return { url, socket: home.socket, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
