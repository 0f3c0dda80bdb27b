import type { VNode } from 'preact';
import { FORGE_KINDS } from '../../protocol/forge-place.js';
import type { Output, Request } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { ActButton } from '../parts/act.js';
import { ChoiceField, type Form, LineField, openForm, SecretField } from '../parts/dialog.js';
import { call } from '../service/call.js';
import { wordsOf } from '../team/people-forms.js';
import { given } from '../team/secret-forms.js';

type Change = Request<'set_forge'>;
type Values = Record<string, string>;

const KINDS: [string, string][] = [
  ['none', 'None: only push to the mirror'],
  ...FORGE_KINDS.map((kind): [string, string] => [kind, kind]),
];
const WHOSE: [string, string][] = [
  ['all', "Anyone's"],
  ['known', 'Those of people and named bots'],
  ['none', "Nobody's"],
];

const withFirst = (options: [string, string][], first: string): [string, string][] =>
  options.toSorted(([one], [other]) => Number(other === first) - Number(one === first));

async function appFrom(values: Values): Promise<Change['app']> {
  const [id, privateKey] = [given(values.app), await (values.appKey as unknown as File).text()];
  if (!id !== !privateKey)
    throw new Refusal('invalid-request', 'An App needs its id and its key.', { next: 'Give both.' });
  return id ? { id, privateKey } : undefined;
}

function forgeFrom({ kind, forgeUrl, pullRequests, bots }: Values): Change['forge'] {
  return kind === 'none'
    ? null
    : ({ kind, url: given(forgeUrl) ?? null, pullRequests, bots: wordsOf(bots) } as Change['forge']);
}

/** Only the fields that differ from those shown. */
function forgeChange(wanted: Change['forge'], shown: Change['forge']): Change['forge'] {
  if (!wanted || !shown) return wanted === shown ? undefined : wanted;
  const changed = Object.entries(wanted).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(shown[key as keyof typeof shown]),
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

function forgeForm({ project, mirror, forge, credentialFor, appId, webhookUrl }: Output<'set_forge'>): Form {
  const kept = appId
    ? `It acts as the App ${appId}.`
    : credentialFor.length > 0 && `A token is kept for ${credentialFor.join(', ')}.`;
  const shown = forgeFrom({
    kind: forge?.kind ?? 'none',
    forgeUrl: forge?.url ?? '',
    pullRequests: forge?.pullRequests ?? 'all',
    bots: forge?.bots?.join(' ') ?? '',
  });
  return {
    title: `The forge of ${project}`,
    verb: 'Save',
    fields: (
      <>
        <LineField name="mirror" label="Mirror" initial={mirror?.url} optional />
        <ChoiceField name="kind" label="Forge" options={withFirst(KINDS, forge?.kind ?? 'none')} />
        <LineField
          name="forgeUrl"
          label="Web address, if the mirror is reached over SSH"
          initial={forge?.url}
          optional
        />
        <ChoiceField
          name="pullRequests"
          label="Whose pull requests become tasks"
          options={withFirst(WHOSE, forge?.pullRequests ?? 'all')}
        />
        <LineField
          name="bots"
          label="Bots whose code may run before a review"
          initial={forge?.bots?.join(' ')}
          optional
        />
        <p class="soft">
          {kept} {webhookUrl && `The forge may send webhooks to ${webhookUrl}.`} A secret that you leave empty stays as
          it is.
        </p>
        <SecretField name="token" label="Token" optional />
        <LineField name="app" label="Or a GitHub App's id" optional />
        <label class="field">
          The App's key (optional)
          <input name="appKey" type="file" />
        </label>
        <SecretField name="webhookSecret" label="Secret of the forge's webhook" optional />
      </>
    ),
    send: async (values) => {
      const [url, token] = [given(values.mirror), given(values.token)];
      // What was left as it was shown is not sent, or a form that had stayed open would undo another's change.
      await call('set_forge', {
        project,
        mirror: url === mirror?.url ? undefined : url ? { url } : null,
        forge: forgeChange(forgeFrom(values), shown),
        credential: token ? { token } : undefined,
        app: await appFrom(values),
        webhookSecret: given(values.webhookSecret),
      });
    },
  };
}

/** With nothing to change, `set_forge` answers with the settings. */
export function ForgeButton({ project }: { project: string }): VNode {
  return (
    <ActButton class="quiet" act={async () => openForm(forgeForm(await call('set_forge', { project })))}>
      Forge…
    </ActButton>
  );
}
