// A program that answers `whoami` with no work, and sends its URL to its parent.
import Fastify from 'fastify';

const app = Fastify().post('/v1/whoami', async () => ({}));
process.on('disconnect', () => process.exit());
process.send?.(await app.listen({ host: '127.0.0.1', port: 0 }));
