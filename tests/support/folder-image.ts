import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Reads a small folder into memory, where no test can change it. Returns the way to write a copy. */
export function imageOf(folder: string): (copy: string) => void {
  // Each folder comes before what it holds.
  const entries = ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((path) => {
    const stats = statSync(join(folder, path));
    return { path, mode: stats.mode, content: stats.isFile() ? readFileSync(join(folder, path)) : undefined };
  });
  return (copy) => {
    for (const { path, mode, content } of entries) {
      if (content) writeFileSync(join(copy, path), content, { mode });
      else mkdirSync(join(copy, path), { mode });
    }
  };
}
