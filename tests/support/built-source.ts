import { dirname, relative, resolve } from 'node:path';
import type { Plugin } from 'vitest/config';
import { shipped } from '../../src/protocol/home.js';

const BUILT = new RegExp(`^${shipped('dist').replace(/\W/g, '\\$&')}/`);

/**
 * Points each import of src/ at its file in dist/, which Node loads by itself. What vitest loads is rewritten so that
 * it can be mocked, and is slower both to load and to run. The console is built only as a bundle, so it stays in src/.
 */
export const builtSource: Plugin = {
  name: 'built-source',
  enforce: 'pre',
  config: () => ({ test: { server: { deps: { external: [BUILT] } } } }),
  resolveId(specifier, importer) {
    if (!importer || !specifier.startsWith('.')) return undefined;
    const path = relative(shipped('src'), resolve(dirname(importer), specifier));
    return /^(\.\.|console)(\/|$)/.test(path) ? undefined : shipped('dist', path);
  },
};
