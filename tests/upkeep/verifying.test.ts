import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseHead } from '../../src/protocol/verification.js';
import { startService } from '../../src/server/start-service.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { newUser } from '../support/cli.js';
import { type Checkout, startTeam } from '../support/team.js';
import { commitByHand, copyOfHome, editRecord, moveByHand } from './record-editing.js';

const edit = (kind: string, subject: string, set: string) =>
  `UPDATE events SET ${set} WHERE kind = '${kind}' AND subject = '${subject}';`;
const field = (name: string, value: string) => `body = json_set(body, '$.${name}', ${value})`;
const CUT = 'DELETE FROM events WHERE seq > (SELECT max(seq) - 1 FROM events);';
const TIDY = `DELETE FROM event_subjects WHERE seq NOT IN (SELECT seq FROM events);
  UPDATE sqlite_sequence SET seq = (SELECT max(seq) FROM events) WHERE name = 'events';`;

test('verify names the first thing that someone with write access has changed', async () => {
  const team = await startTeam({ gate: 'true', project: { protect: ['main', 'release/*'] } });
  const first = await team.land(await team.approved({ 'a.txt': 'a' }));
  const second = await team.land(await team.approved({ 'b.txt': 'b' }));
  await team.raise(await team.submit({ 'c.txt': 'c' }));
  await team.human.create_token({ instance: 'tester' });
  await team.stop();
  const { head } = await verifyHome(team.home.root);
  const start = await team.bare.git('rev-parse', 'main~2');

  const edits: [string, string, RegExp][] = [
    ["UPDATE events SET actor = 'pm' WHERE seq = 5", 'trail', /^Event 5 does not match/],
    ['DELETE FROM events WHERE seq IN (5, 6)', 'trail', /^Events 5 to 6 are missing/],
    [CUT, 'trail', /^Event \d+ is missing/],
    [`${CUT} DELETE FROM sqlite_sequence WHERE name = 'events'`, 'trail', /^Event \d+ is missing/],
    [`DELETE FROM events WHERE seq >= (SELECT min(seq) FROM events WHERE subject = 'D-3'); ${TIDY}`, 'record', /^D-3/],
    ["UPDATE decisions SET state = 'approved' WHERE id = 'D-3'", 'record', /^D-3 is approved in the record, and open/],
    ["UPDATE decisions SET candidate = 'T-1/1' WHERE id = 'D-3'", 'record', /^D-3 is for T-1\/1/],
    ["UPDATE decisions SET waiveGate = 'x' WHERE id = 'D-3'", 'record', /^D-3 waives the gate/],
    ["DELETE FROM decisions WHERE id = 'D-3'", 'record', /^D-3 is in the trail/],
    [`UPDATE landings SET "commit" = '${start}' WHERE id = 'L-1'`, 'record', /^L-1 landed as/],
    [`UPDATE branches SET tip = '${start}'`, 'record', /^main of app is at/],
    [`UPDATE projects SET protect = '["release/*"]'`, 'record', /^app protects release\/\* in the record/],
    ['DELETE FROM projects', 'record', /^app is in the trail, and not in the record/],
  ];
  const landed = (name: string, value: string) => edit('landing.landed', 'L-2', field(name, value));
  const forgeries: [string, string, RegExp][] = [
    [edit('decision.resolved', 'D-2', field('state', "'refused'")), 'trail', /consumed for D-2, which was refused/],
    [edit('decision.raised', 'D-2', "subject = 'D-1'"), 'trail', /raises D-1 a second time/],
    [edit('decision.consumed', 'D-2', "kind = 'x'"), 'landing', /D-2 was approved, and not spent/],
    [edit('landing.landed', 'L-2', "kind = 'x'"), 'record', /^D-2 was spent, but nothing landed/],
    [landed('decision', "'D-1'"), 'landing', /did not raise D-1 for T-2\/1/],
    [landed('decision', "'D-1', '$.candidate', 'T-1/1'"), 'landing', /D-1 had already landed/],
    [landed('task', "'T-1'"), 'landing', /not the latest round of an open task/],
    [landed('waiveGate', "'x'"), 'landing', /nobody had waived/],
    [landed('run', `'${first.gateRun}'`), 'landing', /tested neither its tree/],
    [edit('verdict.given', 'T-2/1', "kind = 'x'"), 'landing', /no standing approval of T-2\/1 by reviewer/],
    [
      edit('verdict.given', 'T-2/1', field('verdict', "'changes'")) + landed('approvedBy', 'json_array()'),
      'landing',
      /reviewer had asked for changes/,
    ],
    [edit('gate.ended', `${second.gateRun}`, field('state', "'red'")), 'landing', /was not a green run/],
    [edit('candidate.submitted', 'T-2/1', field('commit', `'${start}'`)), 'landing', /merges more than T-2\/1/],
    [edit('branch.adopted', 'app:main', field('commit', `'${second.commit}'`)), 'landing', /^L-1 .* first parent/],
    [
      `${edit('landing.landed', 'L-1', field('commit', `'${start}'`))} UPDATE landings SET "commit" = '${start}' WHERE id = 'L-1'`,
      'landing',
      /trailers do not name T-1\/1/,
    ],
  ];
  for (const [forge, cases] of [[false, edits] as const, [true, forgeries] as const]) {
    for (const [sql, check, message] of cases) {
      const { folder } = copyOfHome(team.home.root);
      editRecord(folder, sql, { forge });
      await expect(verifyHome(folder), sql).rejects.toMatchObject({
        code: 'verify-failed',
        message: expect.stringMatching(message),
        fields: { check },
      });
    }
  }

  const copied = await team.bare.git('log', '-1', '--format=%B', 'main');
  const meddlings: [(bare: Checkout) => Promise<unknown>, RegExp][] = [
    [(bare) => commitByHand(bare, copied), new RegExp(`trailer is copied: D-2 landed as ${second.commit}`)],
    [(bare) => commitByHand(bare, copied.replace('D-2', 'D-3')), /names D-3, which has landed nothing/],
    [(bare) => commitByHand(bare, 'By hand', 'release/9'), /is on release\/9 of app/],
    [(bare) => moveByHand(bare, start), /^main of app was moved back/],
    [(bare) => moveByHand(bare, '0'.repeat(40)), /^main of app was deleted/],
    [async (bare) => rmSync(bare.folder, { recursive: true }), /^The repository of app is missing/],
    [
      async (bare) => rmSync(join(bare.folder, 'objects', `${first.commit}`.replace(/^../, '$&/'))),
      /^L-1 .* does not have that commit/,
    ],
  ];
  for (const [meddle, message] of meddlings) {
    const { folder, bare } = copyOfHome(team.home.root);
    await meddle(bare);
    await expect(verifyHome(folder)).rejects.toThrow(message);
  }

  // A thorough forger leaves a home that agrees with itself. A head that was kept elsewhere still shows it.
  for (const [sql, message] of [
    [CUT + TIDY, /cut short/],
    ["UPDATE events SET actor = 'pm' WHERE seq = 2", /rewritten/],
  ] as const) {
    const { folder } = copyOfHome(team.home.root);
    editRecord(folder, sql, { forge: true });
    await expect(verifyHome(folder)).resolves.toMatchObject({ ok: true });
    await expect(verifyHome(folder, parseHead(head))).rejects.toThrow(message);
  }
  await expect(verifyHome(team.home.root, parseHead(head))).resolves.toMatchObject({ head });

  // Later events do not paper over a cut.
  const { folder } = copyOfHome(team.home.root);
  editRecord(folder, CUT);
  const service = await startService({ home: folder, port: 0 });
  await fetch(`${service.url}/v1/whoami`, { method: 'POST' });
  await service.stop();
  await expect(verifyHome(folder)).rejects.toThrow(/^Event \d+ is missing/);
});

test('verify explains batches, squashes, waivers and what a person did, and lists the exceptions', async () => {
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: 'test ! -f bad' }], batch: 4 },
    project: { strategy: 'squash', protect: ['main', 'release/*'] },
  });
  const main = { project: 'app', branch: 'main' };
  const batch = [await team.approved({ a: 'a' }), await team.approved({ b: 'b' })];
  await team.human.pause_branch(main);
  const queued = [];
  for (const work of batch) queued.push(await team.land(work, false));
  await team.human.resume_branch(main);
  const ends = await Promise.all(queued.map(({ landing }) => team.human.show_landing({ landing, wait: true })));
  expect(ends[0]?.gateRun).toBe(ends[1]?.gateRun);
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: 'main' });

  const first = await commitByHand(team.bare, 'By hand');
  await commitByHand(team.bare, 'And again');
  const user = newUser();
  const failure = await user.shell.refusal('verify', '--home', team.home.root);
  expect(failure).toMatchObject({ code: 'verify-failed', check: 'branch', commit: first });
  await team.human.reconcile({ ...main, choice: 'accept', reason: 'An outage' });

  const bad = await team.submit({ bad: '' });
  await team.human.give_verdict({ candidate: bad.candidate, verdict: 'changes', reason: 'No' });
  await team.human.dismiss_verdict({ task: bad.task, reviewer: 'human', reason: 'Never mind' });
  await team.reviewer.give_verdict({ candidate: bad.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(bad);
  await team.human.resolve_decision({ decision, choice: 'yes', waiveGate: 'It is the gate that is wrong' });
  await team.land({ ...bad, decision });

  expect((await verifyHome(team.home.root)).branches).toMatchObject([
    {
      ...main,
      tip: await team.tip(),
      landings: 3,
      gated: 2,
      exceptions: [{ kind: 'adopted' }, { kind: 'accepted', reason: 'An outage' }, { kind: 'waived', by: 'human' }],
    },
    { branch: 'release/1', landings: 0, exceptions: [{ kind: 'created', by: 'human' }] },
  ]);
  expect(await user.shell.landgate('verify', '--home', team.home.root)).toMatch(/accepted after drift, by human/);
  expect(await user.shell.refusal('verify', '--home', user.root)).toMatchObject({ code: 'home-invalid' });
  await user.remove();
});

test('landings that go on during verify raise no alarm', async () => {
  const team = await startTeam();
  const works = [];
  for (const name of 'abcd') works.push(await team.approved({ [name]: name }));

  let landing = true;
  const landings = (async () => {
    for (const work of works) await team.land(work);
    landing = false;
  })();
  const verifying = async () => {
    while (landing) await verifyHome(team.home.root);
  };
  await Promise.all([landings, verifying(), verifying()]);

  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 4 }]);
});
