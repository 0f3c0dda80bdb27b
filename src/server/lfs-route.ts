import type { FastifyInstance, FastifyRequest } from 'fastify';
import { authenticate } from '../broker/authority/tokens.js';
import { projectNamed } from '../broker/settings/projects.js';
import type { Broker } from '../broker/store/broker.js';
import { Refusal } from '../protocol/refusal.js';
import { tokenOf } from './credentials.js';
import { requireSight } from './named-in.js';

type LfsRequest = FastifyRequest<{ Params: { repository: string } }>;

/** Git LFS hides the message of a 404, and tries again after a 5xx. */
const UNPROCESSABLE = 422;

function whereFilesAre(broker: Broker, request: LfsRequest): string {
  const project = request.params.repository.replace(/\.git$/, '');
  requireSight(broker, authenticate(broker, tokenOf(request)), { project });
  const { name, lfsUrl } = projectNamed(broker, project);
  const next = lfsUrl
    ? `Run: git config lfs.url ${lfsUrl}`
    : `A person names the forge's store with: landgate project forge ${name} --lfs-url URL`;
  return `Landgate keeps no Git LFS files. ${next}`;
}

/** In a plain clone git-lfs looks for its store beside the remote. It is told where to look instead. */
export function routeLfs(app: FastifyInstance, broker: Broker): void {
  void app.register(async (lfs) => {
    lfs.removeAllContentTypeParsers();
    lfs.addContentTypeParser('*', (_request, _payload, done) => done(null));
    lfs.post('/git/:repository/info/lfs/objects/batch', (request: LfsRequest, reply) => {
      reply.type('application/vnd.git-lfs+json');
      try {
        return reply.code(UNPROCESSABLE).send({ message: whereFilesAre(broker, request) });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.status === 401) reply.header('lfs-authenticate', 'Basic realm="Landgate"');
        return reply.code(error.status).send({ message: error.toText() });
      }
    });
  });
}
