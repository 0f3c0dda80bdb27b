import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { eventAbout } from '../support/events.js';
import { startTeam, type TeamOptions } from '../support/team.js';

type Programs = Record<string, Record<string, unknown>>;

/** A team whose workspaces lie beside its home. */
export async function startLaunchingTeam(options?: TeamOptions) {
  const team = await startTeam(options);
  const workspaces = join(team.root, 'work spaces');
  vi.stubEnv('LANDGATE_WORKSPACES', workspaces);
  onTestFinished(() => void vi.unstubAllEnvs());

  /** Gives instances their programs, and lists them for launching. */
  function program(programs: Programs, launch: Record<string, unknown> = {}) {
    team.editBusiness((business) => {
      for (const [name, fields] of Object.entries(programs)) Object.assign(business.instances[name], fields);
      business.launch = { instances: Object.keys(programs), ...launch };
    });
  }

  /** The log of a run, once it matches or the run is over. */
  async function logOf(run: string, pattern?: RegExp) {
    let log = '';
    for (let cursor: string | null = '0'; cursor !== null && !pattern?.test(log); ) {
      const page = await team.human.read_run_log({ run, cursor, wait: true });
      log += page.text;
      cursor = page.cursor;
    }
    return log;
  }

  async function over(run: string) {
    await eventAbout(team, run, 'run.started');
    return { ...(await team.human.show_run({ run, wait: true })), log: await logOf(run) };
  }

  /** Launches a program that is `HOLDS`, and returns its run with the means to act as it. */
  async function hold(instance: string) {
    const { run } = await team.human.launch({ instance });
    const [, encoded = '', pid] = /holding (\S+) (\d+)/.exec(await logOf(run, /holding \S+ \d+\n/)) ?? [];
    return {
      run,
      pid: Number(pid),
      call: connect({ url: team.url, token: Buffer.from(encoded, 'base64').toString() }),
    };
  }

  const finish = async (instance: string) => over((await team.human.launch({ instance })).run);
  return { ...team, workspaces, program, logOf, over, hold, finish };
}

/** Starts a child, prints its token past the log's mask, and stays. */
export const HOLDS = 'sleep 600 & echo "holding $(printf %s "$LANDGATE_TOKEN" | base64) $!"; wait';
