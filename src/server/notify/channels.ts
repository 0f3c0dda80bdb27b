import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { InboxItem } from '../../protocol/operations/messages.js';
import type { NotifySettings } from '../../protocol/settings/notify-settings.js';
import { postSigned, type Webhook } from '../../protocol/signed-webhook.js';

export interface Notice {
  version: 1;
  /** One line with ids and a link. It holds no agent's words, so a chat service can show it as it is. */
  text: string;
  person: string;
  items: (InboxItem & { url: string })[];
}

/** Rejects unless the notice was taken. The error's message goes into the trail, so it names no URL or command. */
export type Channel = (notice: Notice, signal: AbortSignal) => Promise<void>;

function commandChannel(command: string, cwd: string): Channel {
  return async (notice, signal) => {
    const env = { ...process.env, LANDGATE_NOTICE: notice.text, LANDGATE_PERSON: notice.person };
    const child = spawn('sh', ['-c', command], { cwd, env, detached: true, stdio: ['pipe', 'ignore', 'inherit'] });
    // Until the shell has been reaped its id, which is also that of its group, cannot belong to anyone else.
    const kill = (): void => {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    };
    signal.addEventListener('abort', kill);
    // A command need not read its input.
    child.stdin.on('error', () => {}).end(`${JSON.stringify(notice)}\n`);
    const [status, killedBy] = await once(child, 'exit').finally(() => signal.removeEventListener('abort', kill));
    if (status !== 0)
      throw new Error(
        signal.aborted ? 'The command ran out of time.' : `The command ended with ${killedBy ?? `status ${status}`}.`,
      );
  };
}

function webhookChannel(webhook: Webhook): Channel {
  return (notice, signal) => postSigned(webhook, notice, signal);
}

export function channelsOf(settings: NotifySettings | undefined, home: string): Map<string, Channel> {
  const channels = new Map<string, Channel>();
  if (settings?.command) channels.set('command', commandChannel(settings.command, home));
  if (settings?.webhook) channels.set('webhook', webhookChannel(settings.webhook));
  return channels;
}
