import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { type Form, openForm } from '../parts/dialog.js';
import { call } from '../service/call.js';
import { count } from '../wording.js';
import { patchFrom, saveSettings } from './save-settings.js';

function suggestionForm({ project, branch, manager, jobs, notes }: Output<'suggest_jobs'>): Form {
  return {
    title: `${count(jobs.length, 'job')} for ${project}`,
    verb: 'Save as its jobs',
    fields: (
      <>
        <p>
          From the {manager} workspaces on {oneLine(branch)}. Saving replaces any jobs that the gate has, and keeps its
          steps.
        </p>
        <label class="field">
          Settings, as JSON
          <textarea name="settings" rows={14} required defaultValue={JSON.stringify({ gate: { jobs } }, null, 2)} />
        </label>
        {notes.map((note) => (
          <p key={note} class="soft">
            {note}
          </p>
        ))}
      </>
    ),
    send: ({ settings = '' }) => saveSettings(project, patchFrom(settings, 'The settings')),
  };
}

export function SuggestJobsButton({ project }: { project: string }): VNode {
  return (
    <ActButton class="quiet" act={async () => openForm(suggestionForm(await call('suggest_jobs', { project })))}>
      Suggest jobs…
    </ActButton>
  );
}
