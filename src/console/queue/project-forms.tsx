import type { VNode } from 'preact';
import { mergePatch } from '../../protocol/merge-patch.js';
import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { STRATEGIES } from '../../protocol/strategies.js';
import { ChoiceField, type Form, FormButton, LineField, TextField } from '../parts/dialog.js';
import { go, href } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { ForgeButton } from './forge-form.js';
import { patchFrom, saveSettings } from './save-settings.js';
import { SuggestJobsButton } from './suggest-jobs.js';

type Project = Output<'list_projects'>['projects'][number];

/** Only what was changed in the form is sent, so it undoes nobody else's change. */
function settingsForm({ name, protect, strategy }: Project): Form {
  const strategies = [strategy, ...STRATEGIES.filter((other) => other !== strategy)];
  const listed = protect.join(' ');
  return {
    title: `Change the settings of ${name}`,
    verb: 'Save',
    fields: (
      <>
        <LineField name="protect" label="Protected branches, with spaces between" initial={listed} />
        <ChoiceField name="strategy" label="Work lands by" options={strategies.map((one) => [one, one])} />
        <TextField name="others" label="Other settings, as JSON" optional />
        <p class="soft">
          As in business.json, such as <code>{'{"gate": {"slots": 2}}'}</code>. What you leave out stays, and null puts
          a setting back to its default.
        </p>
      </>
    ),
    send: async (values) => {
      const settings = mergePatch(
        patchFrom(values.others ?? '', 'The other settings'),
        {
          protect: values.protect === listed ? undefined : values.protect?.trim().split(/\s+/),
          strategy: values.strategy === strategy ? undefined : values.strategy,
        },
        'keep',
      );
      await saveSettings(name, settings);
    },
  };
}

function removeForm(project: string): Form {
  return {
    title: `Remove ${project}`,
    verb: 'Remove the project',
    danger: true,
    fields: (
      <>
        <p>
          Its open tasks are closed and its gate runs stopped. The repository is set aside in the home folder, the trail
          stays, and the name is free for a new project.
        </p>
        <LineField name="name" label="The project's name, to confirm" />
        <TextField name="reason" label="Reason" optional />
      </>
    ),
    send: async ({ name, reason }) => {
      if (name?.trim() !== project)
        throw new Refusal('invalid-request', 'That is not its name.', { next: `To remove it, type: ${project}` });
      await call('remove_project', { project, reason: reason?.trim() || undefined });
      go(href('queue'));
    },
  };
}

export function ProjectButtons({ name }: { name: string }): VNode | null {
  const project = useQuery('list_projects', {}).data?.projects.find((listed) => listed.name === name);
  if (!useViewer().admin) return null;
  return (
    <div class="actions">
      {project && (
        <FormButton class="quiet" form={settingsForm(project)}>
          Settings…
        </FormButton>
      )}
      <ForgeButton project={name} />
      <SuggestJobsButton project={name} />
      <FormButton class="quiet" form={removeForm(name)}>
        Remove the project…
      </FormButton>
    </div>
  );
}
