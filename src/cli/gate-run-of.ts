import { Refusal } from '../protocol/refusal.js';
import { call } from './service.js';

/** A task or a landing stands for its latest gate run. */
export async function gateRunOf(id: string): Promise<string> {
  if (!/^[tl]-\d+$/i.test(id)) return id;
  const run = /^l/i.test(id)
    ? (await call('show_landing', { landing: id })).gateRun
    : (await call('show_task', { task: id })).gate?.run;
  if (run) return run;
  throw new Refusal('not-found', `${id.toUpperCase()} has had no gate run.`, { next: 'See: landgate queue' });
}
