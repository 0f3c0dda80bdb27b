import { onTestFinished, vi } from 'vitest';
import { homeAt } from '../../src/protocol/home.js';
import { initHome } from '../../src/server/init-home.js';
import { imageOf } from './folder-image.js';

/** What `initHome` wrote the first time, by `solo`. */
const originals = new Map<boolean, { token: string; copyTo: (folder: string) => void }>();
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
    originals.set(solo, { token: made.token, copyTo: imageOf(folder) });
    return made;
  }
  original.copyTo(folder);
  return { token: original.token, home: homeAt(folder) };
}
