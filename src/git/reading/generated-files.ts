import picomatch from 'picomatch';
import type { ChangedFile } from '../../protocol/operations/reading.js';
import { runGit } from '../start-git.js';
import { type Round, sideOf } from './round.js';
import { findEntries } from './tree-entries.js';

export type GeneratedKind = (path: string) => ChangedFile['generated'];

const ATTRIBUTES = '.gitattributes';
const LARGEST_ATTRIBUTES = 256 * 1024;
const LOCK_FILE =
  /(\.lock|\.lockb|\.lockfile|[-.]lock\.(json|yaml|hcl)|(^|\/)(npm-shrinkwrap\.json|go\.sum|Package\.resolved))$/;
const BUILT_FILE = /(\.min\.(js|css)|\.(js|css)\.map|\.pb\.(go|cc|h)|_pb2(_grpc)?\.py|\.generated\.\w+)$/;
const MARK = /^([-!]?)linguist-generated(?:=(.*))?$/;

/** Goes by a file's name, unless the last line of `attributes` that matches it says otherwise. */
export function generatedKinds(attributes: string): GeneratedKind {
  const rules = attributes.split('\n').flatMap((line) => {
    const [pattern = '', ...words] = line.trim().split(/\s+/);
    const mark = words.map((word) => MARK.exec(word)).findLast(Boolean);
    if (!mark || /^[#!]/.test(pattern)) return [];
    // To git, a pattern with no slash names a file in any folder.
    const glob = pattern.includes('/') ? pattern.replace(/^\/(?=.)/, '') : `**/${pattern}`;
    const matches = picomatch(glob, { dot: true, nobrace: true, noextglob: true });
    return { matches, set: !mark[1] && mark[2] !== 'false' };
  });
  return (path) => {
    const set = rules.findLast(({ matches }) => matches(path))?.set;
    if (set === false) return null;
    if (LOCK_FILE.test(path)) return 'lock';
    return set || BUILT_FILE.test(path) ? 'generated' : null;
  };
}

/** By the attributes of the base, so that a change cannot declare its own files generated. */
export async function generatedIn(gitDir: string, round: Round): Promise<GeneratedKind> {
  const entry = (await findEntries(gitDir, sideOf(round, 'base'), [ATTRIBUTES])).get(ATTRIBUTES);
  if (!entry?.bytes || entry.bytes > LARGEST_ATTRIBUTES) return generatedKinds('');
  return generatedKinds((await runGit(gitDir, ['cat-file', 'blob', entry.object])).stdout.toString());
}
