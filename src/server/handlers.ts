import type { OperationName } from '../protocol/operations/operations.js';
import type { Handlers } from './context.js';
import { auditHandlers } from './handlers/audit.js';
import { branchHandlers } from './handlers/branches.js';
import { consoleHandlers } from './handlers/console.js';
import { decisionHandlers } from './handlers/decisions.js';
import { digestHandlers } from './handlers/digest.js';
import { forgeHandlers } from './handlers/forge.js';
import { landingHandlers } from './handlers/landings.js';
import { messageHandlers } from './handlers/messages.js';
import { peopleHandlers } from './handlers/people.js';
import { projectHandlers } from './handlers/projects.js';
import { readingHandlers } from './handlers/reading.js';
import { reviewHandlers } from './handlers/reviews.js';
import { ruleHandlers } from './handlers/rules.js';
import { runnerHandlers } from './handlers/runners.js';
import { agentRunHandlers } from './handlers/runs.js';
import { statusHandlers } from './handlers/status.js';
import { taskHandlers } from './handlers/tasks.js';
import { teamHandlers } from './handlers/team.js';
import { threadHandlers } from './handlers/threads.js';
import { testHandlers } from './handlers/tests.js';
import { trailHandlers } from './handlers/trail.js';
import { webhookHandlers } from './handlers/webhooks.js';

/** One for each declared operation: leaving one out does not compile. */
export const handlers: Handlers<OperationName> = {
  ...teamHandlers,
  ...peopleHandlers,
  ...projectHandlers,
  ...branchHandlers,
  ...forgeHandlers,
  ...taskHandlers,
  ...reviewHandlers,
  ...readingHandlers,
  ...threadHandlers,
  ...decisionHandlers,
  ...ruleHandlers,
  ...landingHandlers,
  ...testHandlers,
  ...digestHandlers,
  ...runnerHandlers,
  ...messageHandlers,
  ...agentRunHandlers,
  ...statusHandlers,
  ...trailHandlers,
  ...webhookHandlers,
  ...auditHandlers,
  ...consoleHandlers,
};
