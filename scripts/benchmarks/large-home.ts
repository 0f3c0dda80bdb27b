import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Branch, branchOf } from '../../src/broker/landing/branches.js';
import { adoptBranch } from '../../src/broker/landing/recorded-tips.js';
import { editBusiness } from '../../src/broker/settings/business-file.js';
import { storeProtection } from '../../src/broker/settings/protection.js';
import { gitDirOf } from '../../src/git-socket/repository/bare-repository.js';
import { homeAt } from '../../src/protocol/home.js';
import { HUMAN } from '../../src/protocol/ids.js';
import type { Member } from '../local-service.js';
import { Project } from './project.js';
import { writeRecord } from './write-record.js';

export const PROJECTS = 300;
export const WAITING = 1000;

const named = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, n) => `${prefix}-${n}`);

/** Copies of `app` and more coders, listed in one edit of the business file. Resolves once all are in service. */
async function enlarge({ service }: Project, coders: string[]): Promise<void> {
  const home = homeAt(service.home);
  const projects = named('other', PROJECTS - 1);
  for (const name of projects) cpSync(gitDirOf(home, 'app'), gitDirOf(home, name), { recursive: true });
  writeRecord(home, (lockOf) => {
    for (const lock of projects.map(lockOf)) {
      const main = (project: string): Branch => branchOf(lock.broker, project, 'main');
      storeProtection(lock, { protect: ['main'], defaultBranch: 'main' });
      adoptBranch(lock, HUMAN, main(lock.project), main('app').tip);
    }
  });
  editBusiness(home, (written) => {
    for (const name of coders) written.instances[name] = { role: 'coder' };
    const settings = { protect: ['main'], gate: { steps: [] } };
    written.projects = { ...written.projects, ...Object.fromEntries(projects.map((name) => [name, settings])) };
  });
  for (const project of projects) {
    // A project that is still to be recovered may be refused as busy.
    for (let tries = 1; ; tries++) {
      const failure = await service.person.call('list_tags', { project }).then(() => undefined, Error);
      if (!failure) break;
      if (tries === 60) throw failure;
      await sleep(1000);
    }
  }
}

/** Works in a home of many projects, while many agents each wait for a message. It throws if one of them then misses it. */
export function inLargeHome<Result>(
  working: number,
  use: (project: Project, workers: Member[]) => Promise<Result>,
): Promise<Result> {
  return Project.with({}, async (project) => {
    const { service } = project;
    const names = [...named('worker', working), ...named('waiter', WAITING)];
    await enlarge(project, names);
    const members: Member[] = [];
    for (const name of names) members.push(await service.member(name));
    const waiters = members.slice(working);

    const waits = [];
    for (const { call } of waiters) {
      waits.push(call('receive_messages', { wait: true, waitSeconds: 3600 }));
      // All at once, they would overflow the port's backlog.
      await call('whoami', {});
    }
    const work = use(project, members.slice(0, working)).then(async (result) => {
      for (const { name } of waiters)
        await service.person.call('send_message', { to: name, class: 'RESULT', body: 'Done' });
      return result;
    });
    const [result, answers] = await Promise.all([work, Promise.all(waits)]);
    if (answers.some(({ messages }) => messages.length !== 1)) throw new Error('A waiter missed its message.');
    return result;
  });
}
