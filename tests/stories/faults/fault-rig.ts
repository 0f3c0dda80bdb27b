import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { type ServeOptions, serve } from '../../../scripts/killing/serve.js';
import { readDatabase } from '../../../src/broker/store/database.js';
import { connect } from '../../../src/protocol/client.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { landedTasks, until } from '../../git-socket/queue/steered-gate.js';
import { type ApprovedWork, scratchFolder, type Team } from '../../support/team.js';

/** `landgate serve` in a process of its own, which is killed when the test ends. */
export function serveApart(home: string, options?: ServeOptions) {
  const service = serve(home, options);
  onTestFinished(async () => {
    service.signal('SIGKILL', 'group');
    await service.ended;
  });
  return service;
}

/** Stops the team's service, and serves its home from a process that can be killed. `team.restart()` takes it back. */
export async function moveApart(team: Team, options?: ServeOptions) {
  const tokens = { lander: await team.tokenOf('merge-gate'), human: await team.tokenOf('human') };
  await team.stop();
  const service = serveApart(team.home.root, options);
  const url = await service.url;
  if (!url) throw new Error('The service did not start.');
  const lander = connect({ url, token: tokens.lander });
  return {
    ...service,
    url,
    human: connect({ url, token: tokens.human }),
    land: ({ task, decision }: ApprovedWork, wait = true) => lander('land_work', { task, decision, wait }),
  };
}

/** The first column of each row, read from the file, so that no service needs to run. */
export function recorded({ home }: Pick<Team, 'home'>, sql: string, ...values: unknown[]) {
  const database = readDatabase(home.database);
  try {
    return database
      .prepare<unknown[], string | number>(sql)
      .pluck()
      .all(...values);
  } finally {
    database.close();
  }
}

/** These are all that has landed: each once in git, spent once, and told once to its lander. */
export async function expectLandedOnce(team: Team, works: ApprovedWork[]) {
  const tasks = works.map(({ task }) => task);
  expect(await landedTasks(team)).toEqual(tasks);
  expect(recorded(team, "SELECT task FROM landings WHERE state = 'landed' ORDER BY endedSeq")).toEqual(tasks);
  expect(recorded(team, "SELECT id FROM decisions WHERE state = 'consumed' ORDER BY seq")).toEqual(
    works.map(({ decision }) => decision),
  );
  const told =
    "SELECT about ->> 'task' FROM messages WHERE recipient = 'merge-gate' AND body LIKE '% landed on %' ORDER BY seq";
  expect(recorded(team, told)).toEqual(tasks);
  expect(recorded(team, 'SELECT intent FROM intents')).toEqual([]);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([
    { tip: await team.tip(), landings: works.length },
  ]);
}

/**
 * Puts a `git` on PATH that is the real one, except that `misbehave` can hand the next update of `main` to a few lines
 * of shell. There `$request` is what the service sent, `ask` passes its input to the real git, and `hold` waits for `letGo`.
 */
export function wrapGit() {
  const folder = scratchFolder();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `#!/bin/sh
case "$*" in *"update-ref --no-deref --stdin") ;; *) exec '${real}' "$@" ;; esac
cd '${folder}'
ask() { '${real}' -c core.hooksPath=/dev/null update-ref --no-deref --stdin; }
hold() { : > held; until [ -e go ] || [ ! -e held ]; do sleep 0.05; done; }
while read -r start && read -r update && read -r commit; do
  request=$(printf '%s\\n' "$start" "$update" "$commit")
  case $update in "update refs/heads/main "*) [ ! -e fault ] || . ./fault ;; esac
  echo "$request" | ask || exit
done
`;
  writeFileSync(join(folder, 'git'), wrapper, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    misbehave(lines: string) {
      for (const name of ['go', 'held']) rmSync(join(folder, name), { force: true });
      writeFileSync(join(folder, 'fault'), `rm fault\n${lines}\n`);
    },
    misbehaved: () => !existsSync(join(folder, 'fault')),
    held: () => until(() => expect(existsSync(join(folder, 'held'))).toBe(true)),
    letGo: () => writeFileSync(join(folder, 'go'), ''),
  };
}
