import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { homeAt } from '../../src/protocol/home.js';
import { initHome } from '../../src/server/init-home.js';

/** Each folder comes before what it holds. */
function entriesOf(folder: string) {
  return ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((path) => {
    const stats = statSync(join(folder, path));
    return { path, mode: stats.mode, content: stats.isFile() ? readFileSync(join(folder, path)) : undefined };
  });
}

/** What `initHome` wrote the first time, by `solo`. No test can change it. */
const originals = new Map<boolean, { token: string; entries: ReturnType<typeof entriesOf> }>();
let testHasHome = false;

/**
 * A home as `landgate init` leaves it. It is a copy where possible, which spares running the migrations. Copies share
 * their first token and its date, so a test's second home is made anew, and so is one under a fake clock.
 */
export async function newHome(folder: string, solo = false): ReturnType<typeof initHome> {
  if (testHasHome || vi.isFakeTimers() || vi.getMockedSystemTime()) return initHome(folder, { solo });
  testHasHome = true;
  onTestFinished(() => {
    testHasHome = false;
  });

  const original = originals.get(solo);
  if (!original) {
    const made = await initHome(folder, { solo });
    originals.set(solo, { token: made.token, entries: entriesOf(folder) });
    return made;
  }
  for (const { path, mode, content } of original.entries) {
    if (content) writeFileSync(join(folder, path), content, { mode });
    else mkdirSync(join(folder, path), { mode });
  }
  return { token: original.token, home: homeAt(folder) };
}
