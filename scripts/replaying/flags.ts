import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gitText } from '../../src/git/start-git.js';
import { FLAG_KINDS } from '../../src/protocol/flags.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { printable } from '../../src/protocol/plain-text.js';
import { DEFAULT_TEST_PATHS } from '../../src/protocol/test-paths.js';
import type { TaskView } from '../../src/protocol/views.js';
import { type LocalService, startLocalService } from '../local-service.js';
import { gatherTeam, reviewAndRaise, type Team } from '../team.js';
import { History, type Original } from './history.js';
import { talkTo } from './talk.js';

const project = 'replay';
const POLL_MS = 250;

const isRed = ({ gate }: TaskView): boolean => !!gate && ['red', 'timeout', 'unavailable'].includes(gate.state);

/** The task once its checks have ended, or its own gate has failed so that they never will. */
async function checked({ person }: Team, task: string): Promise<TaskView> {
  for (; ; await sleep(POLL_MS)) {
    const view = await person.call('show_task', { task });
    const isPending = view.openChecks.some(({ state }) => state === 'pending');
    if (isRed(view) || (!isPending && view.gate?.state === 'green')) return view;
  }
}

/** A person approves only what is not clear, so all else leaves the trusted tests as they were. */
async function land(team: Team, view: TaskView): Promise<void> {
  const [round] = view.rounds;
  if (!round) throw new Error(`${view.task} has no round.`);
  const { id: decision } = await reviewAndRaise(team, round);
  if (view.flags.length + view.openChecks.length > 0) {
    const waiveGate = isRed(view) ? 'The original landed as it was.' : undefined;
    await team.person.call('approve_task', { candidate: round.candidate, waiveGate });
  } else await team.cto.call('resolve_decision', { decision, choice: 'yes' });
  await team.mergeGate.call('land_work', { task: view.task, decision, wait: true });
}

function outcomesOf(view: TaskView | undefined): string[] {
  if (!view) return ['empty'];
  const unknown = isRed(view) ? ['red'] : view.openChecks.length > 0 ? ['no-answer'] : [];
  const outcomes = [...view.flags.map(({ kind }) => kind), ...unknown];
  return outcomes.length > 0 ? outcomes : ['clear'];
}

async function replayAll(service: LocalService, source: string, count: number, run: string, junit?: string) {
  const history = await History.copy(resolve(source), join(service.folder, 'history.git'));
  const changes = await history.rewind(count);
  const team = await gatherTeam(service);
  const { remote } = await team.person.call('add_project', {
    name: project,
    from: history.gitDir,
    testPaths: DEFAULT_TEST_PATHS,
    gate: { steps: [{ name: 'test', run, junit }], sandbox: 'none', early: true },
  });
  const talk = talkTo(history.gitDir, remote, team.coder);
  const tip = async () => (await gitText(history.gitDir, ['rev-parse', 'refs/heads/main'])) as CommitId;

  /** The original's tree on the tip, together with the commits of the branch that it merged. */
  const play = async (change: Original): Promise<TaskView | undefined> => {
    if ((await history.differingPaths('refs/heads/main', change.id)).length === 0) return undefined;
    const merged = change.parents.length > 1 ? [await history.rebuildBranch(change)] : [];
    const branch = `change-${change.id.slice(0, 12)}`;
    await talk('push', `${await history.rebuild(change, [await tip(), ...merged])}:refs/heads/${branch}`);
    const view = await checked(team, (await team.coder.call('request_review', { project, branch })).task);
    await land(team, view);
    await talk('fetch', 'refs/heads/main:refs/heads/main');
    return view;
  };

  const seen: string[] = [];
  for (const [index, change] of changes.entries()) {
    const view = await play(change);
    history.setCounterpart(change.id, await tip());
    seen.push(...outcomesOf(view));
    const lines = [
      `${index + 1}/${count} ${change.id.slice(0, 8)} ${outcomesOf(view).join(' ')}: ${change.subject}`,
      ...(view?.flags.flatMap(({ message, evidence }) => [message, ...evidence]) ?? []),
      ...(view?.openChecks.flatMap(({ state, message }) => (state === 'unanswered' ? message : [])) ?? []),
    ];
    console.log(printable(lines.join('\n    ')));
  }
  const totals = [...FLAG_KINDS, 'no-answer', 'red', 'empty', 'clear'].map(
    (outcome) => `${seen.filter((one) => one === outcome).length} ${outcome}`,
  );
  console.log(`\n${count} changes: ${totals.join(', ')}`);
}

const [source, count = '', command, report, ...rest] = process.argv.slice(2);
if (!source || !/^[1-9]\d{0,6}$/.test(count) || !command || rest.length > 0) {
  console.error(
    'Usage: scripts/replay-flags REPO N COMMAND [REPORT]\nREPO is a local repository, and N a number of changes from 1 up. COMMAND runs its tests, with no sandbox, and writes the JUnit file REPORT.',
  );
  process.exit(2);
}

const service = await startLocalService('replay-flags');
try {
  await replayAll(service, source, Number(count), command, report);
} catch (error) {
  console.error(printable(`replay-flags: ${(error as Error).message}`));
  process.exitCode = 1;
} finally {
  await service.stop();
}
