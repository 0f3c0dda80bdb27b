import { z } from 'zod';
import { messageId, time } from '../fields.js';
import { agentRunView } from '../operations/runs.js';
import { instance, kind, reason, words } from './event-kind.js';

/** The home, its instances, and what they say and start. */
export const teamEvents = {
  'business.changed': kind('A changed business file came into force.', 'business.json', {
    changed: z
      .record(z.string(), z.string().nullable())
      .describe('A digest of each setting that changed; null if it is gone'),
    values: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('The new values, secrets apart; also those of which the trail had only a digest'),
    editor: instance.optional().describe("Who made the change; 'the operator' for a hand edit"),
  }),
  'business.refused': kind('A business file failed a check. The last good one stays in force.', 'business.json', {
    code: z.string(),
    message: words,
  }),
  'home.restored': kind('The home was restored from a backup.', 'None', {
    takenAt: time,
    ids: z.enum(['continued', 'skipped']).describe('Whether ids go on from the replaced record, or leave a gap'),
  }),
  'instance.added': kind('An instance was added.', 'INSTANCE', {
    role: z.string(),
    owner: z.string().optional(),
    key: z.string().optional().describe('The attach key that made it'),
  }),
  'instance.changed': kind("An instance's model or standing was changed.", 'INSTANCE', {
    model: z.string().optional(),
    admin: z.boolean().optional(),
    projects: z.array(z.string()).nullable().optional(),
    owner: z.string().nullable().optional(),
    accounts: z.array(z.string()).optional(),
    back: z.boolean().optional().describe('The person had left'),
  }),
  'instance.revoked': kind('An instance was revoked.', 'INSTANCE', { reason }),
  'token.created': kind('A token was made.', 'TOKEN', {
    instance,
    attaches: z.string().optional().describe('For an attach key: its project'),
    invitation: z.boolean().optional(),
    expiresAt: time.optional(),
  }),
  'token.revoked': kind('A token was ended.', 'TOKEN', { instance, reason }),
  'console.signed-in': kind('A person signed in to the console.', 'TOKEN', { instance }),
  'message.sent': kind('An instance sent a message.', 'MESSAGE', {
    instance: instance.describe('The recipient'),
    class: z.enum(['REQUEST', 'RESULT', 'BLOCK']),
    replyTo: messageId.optional(),
  }),
  'notify.failed': kind('Notices to a person began to fail.', 'INSTANCE', { channel: z.string(), message: words }),
  'webhook.failed': kind('Posting events to a webhook began to fail.', 'None', { webhook: z.string(), message: words }),
  'webhook.recovered': kind('A webhook takes events again.', 'None', { webhook: z.string(), since: time }),
  'run.started': kind("An agent's program was launched.", 'RUN', { instance }),
  'run.ended': kind("An agent's run ended.", 'RUN', {
    instance,
    state: agentRunView.shape.state,
    reason,
    exitCode: z.int().optional(),
  }),
  'launching.on': kind('Launching was switched on.', 'INSTANCE, or none for all', {}),
  'launching.off': kind('Launching was switched off.', 'INSTANCE, or none for all', {}),
};
