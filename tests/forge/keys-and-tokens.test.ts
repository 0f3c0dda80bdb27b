import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parsePublicKey } from '../../src/cli/ssh/public-key.js';
import { readSmallText } from '../../src/cli/text-input.js';
import { credentialFileOf } from '../../src/git/forge/credential-file.js';
import { mirrorSettings } from '../../src/protocol/settings/forge-settings.js';
import { scratchFolder, startTeam } from '../support/team.js';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIL4CZg3SGfKfGwtSUInkb1WHcEIbQvvu5v9B8b3S99Io';
/** From `ssh-keygen -l`. */
const FINGERPRINT = 'SHA256:rqEczqfo0/R0SItyivQscDcPK2Gzq1KjZXn+kDEfDYg';

test.each([
  ['a comment', `${KEY} ann@laptop\n`],
  ['a comment that looks like options', `${KEY} command="sh",pty\n`],
  ['a byte order mark and CRLF', `\uFEFF${KEY} ann\r\n\r\n`],
  ['UTF-16, as PowerShell writes it', Buffer.from(`\uFEFF${KEY} ann\r\n`, 'utf16le')],
  ['a note above it', `# Ann's laptop\n  ${KEY.replace(' ', '\t')}`],
])('a key file with %s gives the bare key', async (_, content) => {
  const file = join(scratchFolder(), 'key.pub');
  writeFileSync(file, content);
  expect(parsePublicKey(await readSmallText(file), file)).toMatchObject({ text: KEY, fingerprint: FINGERPRINT });
});

test.each([
  ['-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n', 'is a private key'],
  [`${KEY}\n${KEY}\n`, 'has 2 lines'],
  [`${KEY} ann\r${KEY} bob`, 'has 2 lines'],
  ['', 'is empty'],
  ['---- BEGIN SSH2 PUBLIC KEY ----\nAAAA\n---- END SSH2 PUBLIC KEY ----', 'ssh-keygen -i'],
  [KEY.slice(0, -4), 'is not an OpenSSH public key'],
  [KEY.replace('ssh-ed25519', 'ssh-rsa'), 'is not an OpenSSH public key'],
  [`no-pty ${KEY}`, 'is not an OpenSSH public key'],
  [KEY.replace('ssh-ed25519', 'ssh-ed25519-cert-v01@openssh.com'), 'is a certificate'],
])('%j is refused as a key: %s', (text, problem) => {
  expect(() => parsePublicKey(text, 'key.pub')).toThrow(problem);
});

test.each([
  ['https://forge.example/acme/app.git', true],
  ['git@forge.example:acme/app.git', true],
  ['ssh://git@forge.example:2222/app.git', true],
  ['/srv/my repositories/app.git', true],
  ['https://token@forge.example/app.git', false],
  ['https://forge.example/app.git?access_token=x', false],
  ['ssh://git:secret@forge.example/app.git', false],
  ['ext::helper', false],
  ['--option', false],
  ['app.git', false],
])('%s can be a mirror: %s', (url, accepted) => {
  expect(mirrorSettings.safeParse({ url }).success).toBe(accepted);
});

/** A forge that takes no credential, and quotes what it was offered. */
async function startQuotingForge() {
  const offered: string[] = [];
  const server = createServer(({ headers: { authorization = '' } }, response) => {
    if (!authorization) return void response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' }).end();
    offered.push(atob(authorization.slice('Basic '.length)));
    response.writeHead(403, { 'content-type': 'text/plain' }).end(`Declined ${authorization}, ${offered.at(-1)}\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { offered, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/app.git` };
}

test('a token goes only to the host that it was given for, and is not repeated when that host quotes it', async () => {
  const [team, forge, other] = [await startTeam(), await startQuotingForge(), await startQuotingForge()];
  const credential = { username: 'ann@example.test', token: 'a/b+c=@:%41' };
  await team.human.set_forge({ project: 'app', mirror: { url: forge.url }, credential });

  const { failure } = await team.human.sync_mirror({ project: 'app' });
  expect(forge.offered).toContain('ann@example.test:a/b+c=@:%41');
  expect(failure).toContain('Declined Basic ***, ann@example.test:***');
  expect(JSON.stringify(await team.human.read_trail())).not.toContain(credential.token);

  await team.human.set_forge({ project: 'app', mirror: { url: other.url } });
  expect(await team.human.sync_mirror({ project: 'app' })).toMatchObject({
    state: 'failing',
    failure: expect.stringContaining('--forge-token-file'),
  });
  expect(other.offered).toEqual([]);

  await team.human.set_forge({ project: 'app', mirror: null });
  expect(existsSync(credentialFileOf(team.home, 'app'))).toBe(false);
});
