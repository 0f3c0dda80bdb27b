import type { z } from 'zod';
import { consoleOperations } from './operations/console.js';
import { decisionOperations } from './operations/decisions.js';
import { forgeOperations } from './operations/forge.js';
import { landingOperations } from './operations/landings.js';
import { messageOperations } from './operations/messages.js';
import { projectOperations } from './operations/projects.js';
import { readingOperations } from './operations/reading.js';
import { reviewOperations } from './operations/reviews.js';
import { runnerOperations } from './operations/runners.js';
import { runOperations } from './operations/runs.js';
import { statusOperations } from './operations/status.js';
import { taskOperations } from './operations/tasks.js';
import { teamOperations } from './operations/team.js';
import { trailOperations } from './operations/trail.js';

export const operations = {
  ...teamOperations,
  ...projectOperations,
  ...forgeOperations,
  ...taskOperations,
  ...reviewOperations,
  ...readingOperations,
  ...decisionOperations,
  ...landingOperations,
  ...runnerOperations,
  ...messageOperations,
  ...runOperations,
  ...statusOperations,
  ...trailOperations,
  ...consoleOperations,
};

type Operations = typeof operations;

export type OperationName = keyof Operations;

/** What a caller sends. */
export type Request<Name extends OperationName> = z.input<Operations[Name]['input']>;

/** What a handler gets: parsed, with defaults filled in. */
export type Input<Name extends OperationName> = z.output<Operations[Name]['input']>;

export type Output<Name extends OperationName> = z.output<Operations[Name]['output']>;
