import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // It is absent, or a step took away the right to enter its folder.
    return undefined;
  }
}

function entriesLike(folder: string, pattern: string): string[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  if (!pattern.includes('*')) return [join(folder, pattern)];
  try {
    const matches = picomatch(pattern);
    const names = readdirSync(folder).filter((name) => matches(name));
    return names.sort().map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/**
 * The files that a step's `junit` names: one file, or the XML files in a folder, where `*` stands for any part of a
 * name. A link counts as nothing, there or on the way, since it may lead out of the checkout.
 */
export function reportFiles(checkout: string, path: string): Map<string, Stats> {
  const places = path
    .split('/')
    .reduce((folders, part) => folders.flatMap((folder) => entriesLike(folder, part)), [checkout]);
  const files = new Map<string, Stats>();
  for (const file of places.flatMap((place) => [place, ...entriesLike(place, '*.xml')])) {
    const stats = statsOf(file);
    if (stats?.isFile()) files.set(file, stats);
  }
  return files;
}
