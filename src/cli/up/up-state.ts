import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import type { Home } from '../../protocol/home.js';
import { parseInput } from '../../protocol/parse-input.js';
import { replaceFile } from '../../protocol/replace-file.js';
import { parseJsonObject } from '../json-input.js';

const upState = z.object({
  /** Where the service last listened. */
  url: z.url().optional(),
  /** The git folders that are linked to this home. */
  repositories: z.array(z.string()).default([]),
  /** An `up` with no terminal made this home, and has not yet got its first project in. */
  unfinished: z.boolean().optional(),
});

type UpState = z.output<typeof upState>;

export function readUpState({ upState: file }: Home): UpState {
  return parseInput(upState, existsSync(file) ? parseJsonObject(readFileSync(file), file) : {}, file);
}

/** Call it within `alone`. */
export function changeUpState(home: Home, change: Partial<UpState>): void {
  replaceFile(home.upState, `${JSON.stringify({ version: 1, ...readUpState(home), ...change }, null, 2)}\n`);
}

/** Runs `work` while no other `up` makes, starts or notes anything in this home. */
export async function alone<Result>(home: Home, work: () => Promise<Result> | Result): Promise<Result> {
  const release = await lock(join(home.root, 'up'), {
    realpath: false,
    retries: { retries: 1500, minTimeout: 20, maxTimeout: 200 },
  });
  try {
    return await work();
  } finally {
    await release();
  }
}
