import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { shipped } from '../../../src/protocol/home.js';
import { type Cli, startCli } from '../../support/cli.js';

const RECIPE = /^mkdir \.\.\/packet.*?\n\n/ms.exec(readFileSync(shipped('docs', 'agents.md'), 'utf8'))?.[0] ?? 'false';

let cli: Cli;
let source, coder, packet;

beforeAll(async () => {
  cli = await startCli();
  source = await cli.addProject('app', { files: { 'a.txt': 'old\n', 'gone.txt': 'gone\n' } });
  coder = await cli.as('coder');
  packet = join(cli.root, 'packet');
});

afterAll(() => cli.remove());

/** Builds a packet as the manual says, and puts the builder's files back. */
function build(files) {
  rmSync(packet, { recursive: true, force: true });
  source.write(files);
  execFileSync('sh', ['-ec', RECIPE], source.options);
  source.git('reset', '--hard');
}

test('a packet becomes a candidate with no checkout, a second one its next round, and it lands', async () => {
  rmSync(join(source.cwd, 'gone.txt'));
  build({ 'a.txt': 'new\n', 'src/b c.txt': 'b\n' });

  const first = await coder.json('submit', '--packet', 'packet', '--title', 'From a packet');

  expect(first.base).toBe(source.git('rev-parse', 'HEAD'));
  expect((await coder.call('read_diff', { candidate: first.candidate })).files).toMatchObject([
    { path: 'a.txt', status: 'modified' },
    { path: 'gone.txt', status: 'deleted' },
    { path: 'src/b c.txt', status: 'added' },
  ]);
  expect(await coder.landgate('submit', '--packet', packet)).toBe(first.candidate);

  build({ 'a.txt': 'newer\n' });
  const second = await coder.landgate('submit', '--packet', packet, '--task', first.task.toLowerCase());

  expect(second).toBe(`${first.task}/2`);
  expect(await cli.land(second)).toMatchObject({ state: 'landed' });
});

test('an exported packet is the same change again, and can be the base of another', async () => {
  build({ 'c.txt': 'c\n' });
  const { candidate, commit } = await coder.json('submit', '--packet', packet);

  const exported = await (await cli.as('reviewer')).landgate('review', 'export', candidate, 'exported');

  expect(await coder.landgate('submit', '--packet', exported)).toBe(candidate);
  build({ 'd.txt': 'd\n' });
  writeFileSync(join(packet, 'base.txt'), commit);
  const stacked = await (await cli.as('maintainer')).json('submit', '--packet', packet);
  expect(stacked).toMatchObject({ base: commit, stackedOn: candidate });
});

test("a wrong digest, or a base with commits of the caller's own, pushes nothing and changes no file", async () => {
  const workspace = coder.in(await coder.landgate('workspace', 'open', 'app'));
  const local = workspace.commit({ 'unlisted.txt': 'not in the manifest\n' });
  const refs = workspace.git('ls-remote', 'origin');
  build({ 'e.txt': 'e\n' });
  const manifest = readFileSync(join(packet, 'candidate-manifest.sha256'));

  writeFileSync(join(packet, 'candidate-manifest.sha256'), `${'0'.repeat(64)}  e.txt\n`);
  expect(await workspace.refusal('submit', '--packet', packet)).toMatchObject({
    code: 'invalid-packet',
    path: 'e.txt',
  });
  writeFileSync(join(packet, 'candidate-manifest.sha256'), manifest);
  writeFileSync(join(packet, 'base.txt'), local);
  expect((await workspace.refusal('submit', '--packet', packet)).message).toContain('neither on main nor a candidate');

  expect(workspace.git('ls-remote', 'origin')).toBe(refs);
  expect(workspace.git('status', '--porcelain')).toBe('');
});
