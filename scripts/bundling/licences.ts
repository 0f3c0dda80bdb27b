import { readdirSync, readFileSync } from 'node:fs';
import { shipped } from '../../src/protocol/home.js';

/** A bundle holds copies of the packages among its inputs, so it carries their licences. */
export function licences(inputs: string[]): string {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const texts = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(shipped(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file to ship.`);
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(shipped(folder, file), 'utf8')}`;
  });
  return texts.join(`\n${'-'.repeat(80)}\n`);
}
