import type { Broker } from '../store/broker.js';
import type { Intent } from './intents.js';
import type { Lock } from './lock.js';

export function openIntent(broker: Broker, project: string): Intent | undefined {
  return broker.one<{ intent: Intent }>('SELECT intent FROM intents WHERE project = ?', project)?.intent;
}

export function closeIntent({ broker, project }: Lock): void {
  broker.run('DELETE FROM intents WHERE project = ?', project);
}
