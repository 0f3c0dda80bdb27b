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
  /** Beside `people`: it is refused to members too. */
  adminOnly?: true;
  /**
   * Which projects it concerns, for callers with `limits.projects`. Whatever the input names is checked before the handler runs.
   * - `named`: the one that its input names, by name or by an id, in a field of `NAMING_FIELDS`.
   * - `visible`: several. The handler answers only about those that `maySee` allows.
   * - `all`: the whole home, so it is refused to such a caller.
   * - `none`: no project.
   */
  projects: 'named' | 'visible' | 'all' | 'none';
  input: z.ZodObject;
  output: z.ZodObject;
}

export type OperationGroup = Record<string, Operation>;
