import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { peekRef } from '../../src/git/refs.js';
import { branchRef } from '../../src/protocol/ids.js';
import type { Scene } from './scene.js';
import type { Errand } from './service-connection.js';

/** A landing holds its intent for milliseconds, which few blind kills would hit. So most kills are aimed, in this order. */
const AIMS = [
  'after-landing',
  'ref-update',
  'answer',
  'start-up',
  'after-landing',
  'push',
  'answer',
  'anywhere',
] as const;

/** Those whose answer a kill follows at once, in turn. */
const ANSWERS: Errand[] = ['push', 'request_review', 'give_verdict', 'push', 'resolve_decision', 'land_work'];
const LONGEST_WAIT_MS = { anywhere: 300, push: 20 };

export interface Life {
  /** Resolves once the service answers, and lets the agents at it. */
  ready(this: void): Promise<void>;
  over: AbortSignal;
}

function appears(folder: string, prefix: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    watch(folder, { signal }, (_, name) => name?.startsWith(prefix) && resolve());
  });
}

async function landingResumes({ served }: Scene, signal: AbortSignal): Promise<void> {
  const before = await peekRef(served, branchRef('main'));
  while ((await peekRef(served, branchRef('main'))) === before) await setTimeout(10, undefined, { signal });
}

/** Chooses the instant of each kill. */
export class Aims {
  /** For each start that was left to run until then: from the launch of the process to its first move of `main`. */
  readonly resumeMs: number[] = [];
  readonly #scene: Scene;
  #kills = 0;
  #answers = 0;
  #startUpMs = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** Call it as the service is launched. */
  async awaitInstant({ ready, over }: Life): Promise<unknown> {
    const { served, line } = this.#scene;
    const aim = AIMS[this.#kills++ % AIMS.length];
    // Most of a start goes on loading code. Recovery is at its end.
    if (aim === 'start-up') return setTimeout(this.#startUpMs * (0.7 + 0.3 * Math.random()));
    const started = performance.now();
    await ready();
    this.#startUpMs = performance.now() - started;

    if (aim === 'ref-update') return appears(join(served, 'refs', 'heads'), 'main.lock', over);
    if (aim === 'answer') return line.endWith(ANSWERS[this.#answers++ % ANSWERS.length] as Errand);
    if (aim === 'push') await appears(join(served, 'objects'), 'tmp_objdir-', over);
    if (aim === 'after-landing') {
      await landingResumes(this.#scene, over);
      this.resumeMs.push(performance.now() - started);
    }
    return setTimeout(Math.random() * LONGEST_WAIT_MS[aim === 'push' ? aim : 'anywhere']);
  }
}
