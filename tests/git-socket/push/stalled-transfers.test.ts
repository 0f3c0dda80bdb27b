import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import lockfile from 'proper-lockfile';
import { expect, onTestFinished, test } from 'vitest';
import { packet } from '../../../src/git-socket/push/transport.js';
import { DEADLINES } from '../../../src/protocol/limits.js';
import { setLimits } from '../../support/limits.js';
import { startTeam, type Team } from '../../support/team.js';
import { until } from '../queue/steered-gate.js';

const FLUSH = Buffer.from('0000');

const quarantines = ({ bare }: Team) =>
  readdirSync(join(bare.folder, 'objects')).filter((name) => name.startsWith('tmp_objdir-'));

/** The gits that this process has started to serve a transfer. */
function transfers() {
  const children = readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children
    .map(Number)
    .filter((pid) => /(receive|upload)-pack/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8')));
}

async function impatientTeam(files?: Record<string, Buffer>) {
  const team = await startTeam({ files });
  const auth = `coder:${await team.tokenOf('coder')}`;
  const commit = await team.source.commit({ noise: randomBytes(20_000) });
  await team.source.git('repack', '--quiet', '-a', '-d');
  const packs = join(team.source.folder, '.git/objects/pack');
  const pack = readFileSync(join(packs, readdirSync(packs).find((name) => name.endsWith('.pack'))!));
  setLimits(DEADLINES, { idleTransfer: 4 });

  /** Sends the bytes, and neither ends the request nor reads its answer. */
  function send(path: string, bytes: Buffer) {
    const sending = request(team.url + path, { method: 'POST', auth, agent: false }).on('error', () => {});
    sending.on('response', (response) => response.on('error', () => {})).write(bytes);
    onTestFinished(() => void sending.destroy());
    return { sending, dropped: new Promise((resolve) => sending.on('close', resolve)) };
  }
  // With no side band, git sends no sign of life while a hook runs.
  const push = Buffer.concat([packet(`${'0'.repeat(40)} ${commit} refs/heads/work\0report-status`), FLUSH, pack]);
  return { team, commit, send, push };
}

test('clients that stall in a push or a clone are dropped, and their gits and quarantines go', async () => {
  const { team, send, push } = await impatientTeam({ large: randomBytes(12 * 2 ** 20) });
  const want = Buffer.concat([packet(`want ${await team.tip()} side-band-64k\n`), FLUSH, packet('done\n')]);
  const half = push.subarray(0, 10_000);

  const suspended = send('/git/app.git/git-receive-pack', half);
  await until(() => expect(quarantines(team)).toHaveLength(1));
  process.kill(transfers()[0]!, 'SIGSTOP');
  const stalled = [
    send('/git/app.git/git-receive-pack', half),
    send('/git-session/app/receive-pack', half),
    send('/git/app.git/git-upload-pack', want.subarray(0, 20)),
  ];
  send('/git-session/app/upload-pack', want);
  await until(() => expect([transfers().length, quarantines(team).length]).toEqual([5, 3]));

  await until(() => expect([transfers(), quarantines(team)]).toEqual([[], []]));
  await Promise.all([suspended, stalled[0]!, stalled[2]!].map(({ dropped }) => dropped));
});

test('a push is not dropped for the time that its hook waits for the service', async () => {
  const { team, commit, send, push } = await impatientTeam();
  const release = await lockfile.lock(team.bare.folder, { realpath: false, retries: 10 });
  const { sending } = send('/git/app.git/git-receive-pack', push);
  const answer = once(sending.end(), 'response').then(([response]) => text(response));
  await until(() => expect(quarantines(team)).toHaveLength(1));

  setLimits(DEADLINES, { idleTransfer: 6 });
  await send('/git/app.git/git-upload-pack', Buffer.from('00')).dropped;
  await release();

  expect(await answer).toContain('ok refs/heads/work');
  expect(await team.tip('work')).toBe(commit);
});
