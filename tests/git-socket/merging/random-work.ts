import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../support/team.js';

const linesOf = (name: string) => Array.from({ length: 10 }, (_, line) => `${name} ${line}\n`).join('');

export const FIRST_FILES = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, linesOf(name)]));

/** Writes seeded work in a checkout. Each kind gives the commits to submit, in the order in which they should land. */
export class RandomWork {
  #draws = 0;
  #commits = 0;

  constructor(
    readonly checkout: Checkout,
    readonly seed: string,
  ) {}

  below(limit: number) {
    return (
      createHash('sha256')
        .update(`${this.seed} ${this.#draws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  /** Edits a line of a file, which it may rename too. A kind that is not given may also add or delete one. */
  async #commit(kind = ['edit', 'edit', 'edit', 'rename', 'add', 'delete'][this.below(6)]) {
    const { checkout } = this;
    const names = readdirSync(checkout.folder)
      .filter((name) => name !== '.git')
      .sort();
    const [name, id] = [names[this.below(names.length)]!, `n${++this.#commits}`];
    const lines = readFileSync(join(checkout.folder, name), 'utf8').split('\n');
    const edited = lines.with(this.below(lines.length - 1), id).join('\n');
    if (kind === 'add') checkout.write({ [id]: linesOf(id) });
    else if (kind === 'rename') checkout.write({ [name]: null, [id]: edited });
    else checkout.write({ [name]: kind === 'delete' && names.length > 3 ? null : edited });
    const script = 'git add -A && git commit -q --author "$1 <$1@example.test>" -m "$2" && git rev-parse HEAD';
    return checkout.script(script, `author-${this.below(3)}`, `${kind} ${id}`);
  }

  async #line(from: string, first?: string) {
    await this.checkout.git('checkout', '-q', '--detach', from);
    let last = await this.#commit(first);
    for (let more = this.below(2); more > 0; more--) last = await this.#commit();
    return last;
  }

  /** A conflict is mended by hand: by taking our side, and keeping whatever files are left. */
  #merge(ours: string, theirs: string) {
    const merge = 'git merge -q --no-ff --no-edit -X ours "$2" >/dev/null || git commit -qam Mend';
    return this.checkout.script(`git checkout -q --detach "$1" && { ${merge}; } && git rev-parse HEAD`, ours, theirs);
  }

  /** `tips` are those that the branch has had, newest first. */
  readonly kinds: Record<string, (from: string, tips: string[]) => Promise<string[]>> = {
    rename: async (from) => [await this.#line(from, 'rename'), await this.#line(from, 'edit')],
    stack: async (from) => {
      const lower = await this.#line(from);
      return [lower, await this.#line(lower)];
    },
    revert: async (from, tips) => {
      const undo =
        'git checkout -q --detach "$1" && git read-tree -u --reset "$2" && git commit -q --allow-empty -m Undo';
      const ofLanded = await this.checkout.script(
        `${undo} && git rev-parse HEAD`,
        from,
        tips[tips.indexOf(from) + 1] ?? from,
      );
      await this.#line(from);
      await this.checkout.git('revert', '--no-edit', 'HEAD');
      return [ofLanded, await this.#commit()];
    },
    synced: async (from, [tip]) => [await this.#line(await this.#merge(await this.#line(from), tip!))],
    crossed: async (from) => {
      const [left, right] = [await this.#line(from), await this.#line(from)];
      return [await this.#line(await this.#merge(left, right)), await this.#line(await this.#merge(right, left))];
    },
  };
}
