import { createHmac } from 'node:crypto';

export interface Webhook {
  url: string;
  secret: string | { fromEnv: string };
}

export function webhookKey({ secret }: Webhook): string {
  if (typeof secret === 'string') return secret;
  const key = process.env[secret.fromEnv];
  if (key) return key;
  throw new Error(`The webhook's secret needs ${secret.fromEnv}, which is not set in the service's environment.`);
}

/** Rejects unless the receiver took it. The error's message names no URL, since a URL may hold a token. */
export async function postSigned(webhook: Webhook, message: object, signal: AbortSignal): Promise<void> {
  const { url } = webhook;
  const key = webhookKey(webhook);
  const body = JSON.stringify(message);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    'content-type': 'application/json',
    'landgate-timestamp': timestamp,
    'landgate-signature': `sha256=${createHmac('sha256', key).update(`${timestamp}.${body}`).digest('hex')}`,
  };
  const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal }).catch((error) => {
    throw new Error(`The webhook did not answer (${error.cause?.code ?? error.name}).`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The webhook answered with status ${response.status}.`);
}
