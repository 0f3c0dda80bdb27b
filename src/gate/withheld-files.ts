import { posix } from 'node:path';
import { touches } from '../protocol/globs.js';
import type { Sought } from './not-found-names.js';

const SCRIPTS = ['.ts', '.tsx', '.d.ts', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json'];
/** With more files that a name could mean, naming them would mislead. */
const MOST_MEANINGS = 3;

/** The files that an import of this name could load. TypeScript reads `./a.js` as `./a.ts`. */
function spellingsOf({ name, kind }: Sought): string[] {
  if (kind === 'module') return [`${name}.py`, name];
  const stem = name.replace(/\.[cm]?jsx?$/, '');
  return [...new Set([name, ...SCRIPTS.map((ending) => stem + ending)])];
}

/** What a commit has and a job was not given: files, and folders of which it got nothing. */
export class Withheld {
  readonly #given = new Set(['.']);
  readonly #byLastName = new Map<string, string[]>();
  readonly #packages: Map<string, string>;

  /** `packages` has the folder of each workspace, by its name. */
  constructor(paths: string[], inputs: string[], packages: Map<string, string>) {
    const all = new Set<string>();
    for (const file of paths) {
      const isInput = touches([file], inputs);
      for (const set of isInput ? [all, this.#given] : [all])
        for (let path = file; path !== '.' && !set.has(path); path = posix.dirname(path)) set.add(path);
    }
    for (const path of all) {
      if (this.#given.has(path)) continue;
      const namesakes = this.#byLastName.get(posix.basename(path)) ?? [];
      this.#byLastName.set(posix.basename(path), namesakes);
      namesakes.push(path);
    }
    this.#packages = packages;
  }

  /** The withheld paths that a name in the log may mean. `elsewhere` says that the checkout's own path is unknown. */
  meaningsOf(sought: Sought, elsewhere: boolean): string[] {
    const name = sought.name.replace(/^file:\/\//, '');
    const [, packageName = ''] = /^(?:.*node_modules\/)?((?:@[^/]+\/)?[^/@]+)/.exec(name) ?? [];
    const folder = sought.kind === 'path' && this.#packages.get(packageName);
    if (folder && !this.#given.has(`${folder}/package.json`)) return [folder];

    for (const spelling of spellingsOf({ ...sought, name: posix.normalize(name).replace(/\/$/, '') })) {
      const found = spelling.startsWith('/') ? this.#absolute(spelling, elsewhere) : this.#relative(spelling, sought);
      if (found.length > 0) return found.length > MOST_MEANINGS ? [] : found;
    }
    return [];
  }

  #namesakesOf(path: string): string[] {
    return this.#byLastName.get(posix.basename(path)) ?? [];
  }

  #absolute(path: string, elsewhere: boolean): string[] {
    const inCheckout = /\/(?:landgate|G-\d+-\w+)\/checkout\/(.*)/.exec(path)?.[1];
    const fits = (withheld: string): boolean => (elsewhere ? path.endsWith(`/${withheld}`) : withheld === inCheckout);
    return this.#namesakesOf(path)
      .filter(fits)
      .sort((one, other) => other.length - one.length)
      .slice(0, 1);
  }

  /** A path is read from a folder that the job had, whichever that was. */
  #relative(path: string, { kind }: Sought): string[] {
    const end = path.replace(/^(\.\.\/)+/, '');
    const ending = this.#namesakesOf(end).filter((withheld) => `/${withheld}`.endsWith(`/${end}`));
    const reachable = ending.filter((withheld) => this.#given.has(withheld.slice(0, -end.length - 1) || '.'));
    if (reachable.length > 0 || kind === 'path') return reachable;
    const isPython = (withheld: string): boolean =>
      withheld.endsWith('.py') || this.#namesakesOf('__init__.py').includes(`${withheld}/__init__.py`);
    return ending.filter(isPython);
  }
}
