import type { z } from 'zod';
import type { Action } from '../actions.js';

/** One declaration, from which the HTTP route, the MCP tool and the typed client call derive. */
export interface Operation {
  description: string;
  /**
   * Who may call it. `read` is any instance and changes nothing. `people` is refused to agents before the handler
   * runs. An action goes through the caller's grants. With `party`, the handler checks the caller's part in the matter.
   */
  access: 'read' | 'people' | 'party' | Action;
  input: z.ZodObject;
  output: z.ZodObject;
}

export type OperationGroup = Record<string, Operation>;
