import type { AutoLandRule } from './settings/rule-settings.js';

/** A rule's bounds in words, one each. */
export function boundsOf({ paths, maxLines, maxFiles, authors, perDay, secrets }: AutoLandRule): string[] {
  const bounds = [
    paths ? `paths ${paths.join(', ')}` : 'any path that the gate sees',
    maxLines && `up to ${maxLines} ${maxLines === 1 ? 'line' : 'lines'}`,
    maxFiles && `up to ${maxFiles} ${maxFiles === 1 ? 'file' : 'files'}`,
    authors && `by ${authors.join(' or ')}`,
    perDay && `${perDay} a day`,
    secrets && 'with secrets',
  ];
  return bounds.filter((bound) => typeof bound === 'string');
}
