import { setTimeout } from 'node:timers/promises';
import { Unreachable } from '../../src/protocol/client.js';
import { git, type Scene } from './scene.js';

const STRATEGIES = ['rebase', 'merge', 'rebase', 'squash', 'merge'] as const;
const CHANGES_FOR_A_TURN = 5;

/** An administrator who keeps changing the project's strategy, and runs `git gc` in the served repository. */
export class Admin {
  /** How often each `git gc` ran to its end. */
  readonly collections = { gc: 0, 'gc --prune=now': 0 };
  readonly #scene: Scene;
  #turns = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  async takeTurn(isBusy: () => boolean): Promise<void> {
    const { line, tokens, receipts } = this.#scene;
    const settings = { strategy: STRATEGIES[this.#turns++ % STRATEGIES.length] };
    await line.caller(tokens.get('human') as string)('set_project', { project: 'app', settings });
    const due = receipts.length + CHANGES_FOR_A_TURN;
    while (isBusy() && receipts.length < due) await setTimeout(50);
    if (isBusy()) await line.insist('gc', () => this.#collect(this.#turns % 2 > 0 ? 'gc --prune=now' : 'gc'));
  }

  async #collect(command: keyof Admin['collections']): Promise<void> {
    const scene = this.#scene;
    if (command !== 'gc') scene.prunedAt = Infinity;
    try {
      await git(scene.env, scene.served, [...command.split(' '), '--quiet']);
      this.collections[command]++;
    } catch (error) {
      throw new Unreachable((error as Error).message);
    } finally {
      if (command !== 'gc') scene.prunedAt = performance.now();
    }
  }
}
