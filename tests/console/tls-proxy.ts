import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { shipped } from '../../src/protocol/home.js';
import { makeCertificate } from '../support/certificate.js';
import { startProgram } from '../support/cli.js';
import { scratchFolder, startTeam, type TeamOptions } from '../support/team.js';

function locationFromManual(serviceUrl: string): string {
  const [, block = ''] = /```nginx\n(.*?)```/s.exec(readFileSync(shipped('docs/operating.md'), 'utf8')) ?? [];
  if (!block.includes('http://127.0.0.1:7420')) throw new Error('The manual has no nginx block for the usual port.');
  return block.replace('http://127.0.0.1:7420', serviceUrl);
}

/** A service behind a real nginx. Browsers take every name under `localhost` for loopback, and ask no name server. */
export async function startTeamBehindProxy(options: TeamOptions) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const publicUrl = `https://landgate.localhost:${port}`;
  const team = await startTeam({ ...options, publicUrl });
  const { cert, key } = makeCertificate(folder, 'proxy');
  const spools = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off;
    pid nginx.pid;
    error_log stderr notice;
    events {}
    http {
      access_log off;
      ${spools.join('\n')}
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate ${cert};
        ssl_certificate_key ${key};
        ${locationFromManual(team.url)}
      }
    }`,
  );
  const nginx = startProgram(['sh', '-c', 'exec nginx -p "$PWD" -c nginx.conf -e stderr 2>&1'], {
    cwd: folder,
    env: process.env,
  });
  onTestFinished(async () => {
    nginx.child.kill();
    await nginx.ended;
  });
  await nginx.printed(/start worker process/);
  return { team, publicUrl };
}
