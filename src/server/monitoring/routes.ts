import type { FastifyInstance } from 'fastify';
import { authenticate } from '../../broker/authority/tokens.js';
import { trailHead } from '../../broker/store/trail.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import { stallOf } from '../../git-socket/repository/damage.js';
import { tokenOf } from '../credentials.js';
import type { Metrics } from './metrics.js';

/** `/healthz` and `/metrics`. Any token can read the code, so a monitor must be able to do without one. */
export function routeMonitoring(app: FastifyInstance, socket: GitSocket): void {
  const { broker } = socket;
  app.get('/healthz', async (_request, reply) => {
    // These are what every call needs. If one throws, so does this.
    await socket.refresh();
    trailHead(broker);
    const ailing = socket.listed().flatMap((repository) => (repository.obstacle ?? stallOf(repository))?.code ?? []);
    const busy = ailing.filter((code) => code === 'project-busy').length;
    // It stays a 200: the other projects land, and a supervisor that restarted the service would mend nothing.
    const health =
      ailing.length > 0 ? { status: 'degraded', unavailable: ailing.length - busy, busy } : { status: 'ok' };
    return reply.header('cache-control', 'no-store').send(health);
  });

  const startSeq = trailHead(broker).seq;
  // Counters are kept apart for each list of projects that a token sees.
  const views = new Map<string, Metrics>();
  app.get('/metrics', async (request, reply) => {
    const { Metrics } = await import('./metrics.js');
    await socket.refresh();
    const viewer = request.headers.authorization ? authenticate(broker, tokenOf(request)) : undefined;
    const view = viewer ? JSON.stringify(viewer.projects ?? 'all') : 'totals';
    const metrics = views.get(view) ?? new Metrics(broker, startSeq, viewer);
    views.set(view, metrics);
    return reply
      .type(metrics.contentType)
      .header('cache-control', 'no-store')
      .send(await metrics.scrape());
  });
}
