import type { FastifyInstance } from 'fastify';
import { authenticate } from '../../broker/tokens.js';
import { trailHead } from '../../broker/trail.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import { tokenOf } from '../credentials.js';
import type { Metrics } from './metrics.js';

/** `/healthz` and `/metrics`. Any token can read the code, so a monitor must be able to do without one. */
export function routeMonitoring(app: FastifyInstance, { broker }: GitSocket): void {
  app.get('/healthz', (_request, reply) => {
    // A record that cannot be read throws, and the answer is then a 500.
    trailHead(broker);
    return reply.header('cache-control', 'no-store').send({ status: 'ok' });
  });

  const startSeq = trailHead(broker).seq;
  const views: Partial<Record<'totals' | 'projects', Metrics>> = {};
  app.get('/metrics', async (request, reply) => {
    const { Metrics } = await import('./metrics.js');
    const view = request.headers.authorization && authenticate(broker, tokenOf(request)) ? 'projects' : 'totals';
    const metrics = (views[view] ??= new Metrics(broker, startSeq, view === 'projects'));
    return reply
      .type(metrics.contentType)
      .header('cache-control', 'no-store')
      .send(await metrics.scrape());
  });
}
