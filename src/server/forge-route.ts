import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { forgeNewsOf } from '../broker/store/topics.js';
import type { Mirrors } from '../forge/mirrors.js';
import { readForgeSecrets } from '../git/forge/forge-secrets.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { LIMITS } from '../protocol/limits.js';
import { Refusal } from '../protocol/refusal.js';

type ForgeRequest = FastifyRequest<{ Params: { project: string } }>;

/** The body is only signed, and never kept or read: the forge's API is asked what has happened. */
async function isSigned({ raw, headers }: ForgeRequest, key: string | Buffer): Promise<boolean> {
  const signature = createHmac('sha256', key);
  let bytes = 0;
  for await (const chunk of raw as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > LIMITS.forgeWebhookBytes)
      throw new Refusal('limit-exceeded', `A forge's webhook may have ${LIMITS.forgeWebhookBytes} bytes.`);
    signature.update(chunk);
  }
  const [wanted, given] = [`sha256=${signature.digest('hex')}`, String(headers['x-hub-signature-256'])].map((text) =>
    Buffer.from(text),
  ) as [Buffer, Buffer];
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}

/** Takes a forge's webhook as a reason to look now. A project that does not exist answers like a wrong signature. */
export function routeForgeWebhooks(app: FastifyInstance, socket: GitSocket, mirrors: Mirrors): void {
  const { broker } = socket;
  void app.register(async (hooks) => {
    hooks.removeAllContentTypeParsers();
    hooks.addContentTypeParser('*', (_request, _payload, done) => done(null));
    hooks.post('/forge/:project', async (request: ForgeRequest, reply) => {
      const { project } = request.params;
      const secret = broker.business.projects.has(project) && readForgeSecrets(broker.home, project).webhookSecret;
      if (!(await isSigned(request, secret || randomBytes(32)))) {
        throw new Refusal('invalid-token', "The signature is not that of a project's webhook secret.", {
          next: 'Give the forge the secret that was set with: landgate project forge PROJECT --webhook-secret-file FILE',
        });
      }
      broker.changes.announce([forgeNewsOf(project)]);
      void mirrors.of(project).pulls.read();
      return reply.code(204).send();
    });
  });
}
