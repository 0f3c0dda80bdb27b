import type { Instance } from '../../broker/settings/business.js';
import { isOrWillBeProtected } from '../../broker/settings/protection.js';
import { recordRefusal } from '../../broker/store/refusal-record.js';
import { releaseBranches } from '../../broker/tasks/working-branches.js';
import { Refusal } from '../../protocol/refusal.js';
import { branchTips } from '../projects/protection.js';
import { diagnose } from '../repository/damage.js';
import { diskFull } from '../repository/disk-full.js';
import type { Repository } from '../repository/repository.js';
import { admitPush } from './admit-push.js';
import { afterPush } from './after-push.js';
import type { HookAnswer, HookCall } from './hook-channel.js';
import { nameOf, type RefUpdate } from './push-rules.js';
import { syncRefs } from './sync-refs.js';

const RECORDED_REFS = 10;
const NOT_SUBMITTED = 'landgate: The push was taken, but nothing was submitted.';
const FAILED = "landgate: internal-error: Landgate failed.\nThe service's log says why.";

/** One push, from the service's side: it answers the three hooks, and knows who is pushing. */
export class Push {
  /** Whether pre-receive has called. It does not when git cannot unpack what was sent. */
  heard = false;
  readonly #repository: Repository;
  readonly #caller: () => Instance;
  readonly #actor: string;
  #admitted = new Map<string, string | null>();
  #written = new Set<string>();

  /** `caller` is asked again at each step, so that a token revoked during a long upload pushes nothing. */
  constructor(repository: Repository, caller: () => Instance) {
    this.#repository = repository;
    this.#caller = caller;
    this.#actor = caller().name;
  }

  async answer(call: HookCall): Promise<HookAnswer> {
    try {
      return { allowed: true, text: await this.#serve(call) };
    } catch (thrown) {
      const error = await diagnose(this.#repository, thrown);
      const outcome = call.hook === 'post-receive' ? [NOT_SUBMITTED] : [];
      const refusal = error instanceof Refusal ? error : diskFull(error);
      if (!refusal) this.#repository.log.error({ err: error, hook: call.hook }, 'a hook call failed');
      return { allowed: false, text: [...outcome, refusal ? this.refuse(refusal, call.updates) : FAILED].join('\n') };
    }
  }

  /** Records the refusal, and returns what the pusher is told. */
  refuse(refusal: Refusal, updates: RefUpdate[] = []): string {
    const { broker, project, log } = this.#repository;
    const refs = updates.slice(0, RECORDED_REFS).map(({ ref }) => ref.slice(0, 300));
    try {
      recordRefusal(broker, this.#actor, project, refusal, { operation: 'push', refs });
    } catch (error) {
      log.error({ err: error, code: refusal.code }, 'a refusal could not be recorded');
    }
    return refusal.toText();
  }

  /** A branch that the push deleted, or claimed and then failed to make, has no owner. */
  async finish(): Promise<void> {
    const { broker, project, gitDir } = this.#repository;
    const unwritten = [...this.#admitted].flatMap(([ref, to]) => {
      const named = nameOf(ref);
      return named?.kind === 'branch' && !(to && this.#written.has(ref)) ? named.name : [];
    });
    if (unwritten.length === 0) return;
    const tips = await branchTips(gitDir);
    releaseBranches(
      broker,
      project,
      unwritten.filter((branch) => !tips.has(branch)),
    );
  }

  async #serve(call: HookCall): Promise<string | undefined> {
    if (call.hook === 'pre-receive') {
      this.heard = true;
      await admitPush(this.#repository, this.#caller, call);
      this.#admitted = new Map(call.updates.map(({ ref, to }) => [ref, to]));
      return undefined;
    }
    if (call.hook === 'post-receive') {
      this.#written = new Set(call.updates.map(({ ref }) => ref));
      await syncRefs(this.#repository.gitDir, this.#written);
      return afterPush(this.#repository, this.#caller, call);
    }
    for (const update of call.updates) this.#checkTransaction(update);
    return undefined;
  }

  /** pre-receive sees only the alias of a symbolic ref. This sees what is really written. */
  #checkTransaction({ ref, to }: RefUpdate): void {
    const { broker, project } = this.#repository;
    // Git also lists HEAD when it writes the branch that HEAD names, and that branch is judged on its own line.
    if (ref === 'HEAD') return;
    const named = nameOf(ref);
    if (named?.kind === 'branch' && isOrWillBeProtected(broker, project, named.name)) {
      throw new Refusal('protected-branch', `The push would write ${named.name}, which moves only by a landing.`, {
        ref,
      });
    }
    if (this.#admitted.get(ref) !== to)
      throw new Refusal('reserved-ref', `The push would write ${ref}, which it did not name.`, { ref });
  }
}
