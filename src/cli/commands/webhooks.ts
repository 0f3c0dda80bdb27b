import { type Command, Option } from 'commander';
import type { Output } from '../../protocol/client.js';
import { command, repeated } from '../command.js';
import { type Lines, listing } from '../output.js';
import { perform } from '../service.js';
import { readSmallText } from '../text-input.js';
import { since } from '../views/time.js';

interface WebhookFlags {
  secretFile?: string;
  secretEnv?: string;
  kind?: string[];
  project?: string;
}

function webhookLines({ webhooks }: Output<'list_webhooks'>): Lines {
  const rows = webhooks.map(({ name, host, kinds, project, failure, failingSince }) => [
    name,
    host,
    kinds?.join(', ') ?? 'all',
    project ?? 'all',
    failingSince ? `FAILING for ${since(failingSince)}: ${failure}` : 'ok',
  ]);
  return listing(['WEBHOOK', 'HOST', 'KINDS', 'PROJECT', 'STATE'], rows, 'There is no webhook.');
}

async function setWebhook(name: string, url: string, flags: WebhookFlags, self: Command): Promise<void> {
  const { secretFile, secretEnv, kind: kinds, project } = flags;
  const secret = secretEnv
    ? { fromEnv: secretEnv }
    : await readSmallText(
        secretFile ?? self.error('error: give the key of the signature with --secret-file or --secret-env'),
      );
  await perform('set_webhook', { name, webhook: { url, secret, kinds, project } }, webhookLines);
}

export function register(program: Command): void {
  const webhook = command(program, 'webhook', "Post the trail's events to your own automation", 'webhook list');

  command(
    webhook,
    'set <name> <url>',
    'Post events there from now on, signed and in order',
    'webhook set deploy https://ci.example.com/landgate --secret-file secret.txt --kind landing.landed',
  )
    .addOption(
      new Option('--secret-file <file>', 'a file that holds the key of the signature; - for standard input').conflicts(
        'secretEnv',
      ),
    )
    .option('--secret-env <variable>', 'a variable of the service that holds it')
    .option('--kind <kind>', 'only this kind of event, or family of kinds; repeat for more', repeated)
    .option('--project <name>', "only this project's events")
    .action(setWebhook);

  command(webhook, 'list', 'List webhooks, and whether each is failing', 'webhook list').action(() =>
    perform('list_webhooks', {}, webhookLines),
  );

  command(webhook, 'remove <name>', 'Stop posting there', 'webhook remove deploy').action((name: string) =>
    perform('set_webhook', { name, webhook: null }, () => `Removed the webhook ${name}.`),
  );
}
