import type { z } from 'zod';
import { auditOperations } from './audit.js';
import { branchOperations } from './branches.js';
import { consoleOperations } from './console.js';
import { decisionOperations } from './decisions.js';
import { digestOperations } from './digest.js';
import { forgeOperations } from './forge.js';
import { landingOperations } from './landings.js';
import { messageOperations } from './messages.js';
import { peopleOperations } from './people.js';
import { projectOperations } from './projects.js';
import { readingOperations } from './reading.js';
import { reviewOperations } from './reviews.js';
import { ruleOperations } from './rules.js';
import { runnerOperations } from './runners.js';
import { agentRunOperations } from './runs.js';
import { statusOperations } from './status.js';
import { taskOperations } from './tasks.js';
import { teamOperations } from './team.js';
import { threadOperations } from './threads.js';
import { testOperations } from './tests.js';
import { trailOperations } from './trail.js';
import { webhookOperations } from './webhooks.js';

export const operations = {
  ...teamOperations,
  ...peopleOperations,
  ...projectOperations,
  ...branchOperations,
  ...forgeOperations,
  ...taskOperations,
  ...reviewOperations,
  ...readingOperations,
  ...threadOperations,
  ...decisionOperations,
  ...ruleOperations,
  ...landingOperations,
  ...testOperations,
  ...digestOperations,
  ...runnerOperations,
  ...messageOperations,
  ...agentRunOperations,
  ...statusOperations,
  ...trailOperations,
  ...webhookOperations,
  ...auditOperations,
  ...consoleOperations,
};

type Operations = typeof operations;

export type OperationName = keyof Operations;

/** What a caller sends. */
export type Request<Name extends OperationName> = z.input<Operations[Name]['input']>;

/** What a handler gets: parsed, with defaults filled in. */
export type Input<Name extends OperationName> = z.output<Operations[Name]['input']>;

export type Output<Name extends OperationName> = z.output<Operations[Name]['output']>;
