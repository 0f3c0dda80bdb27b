import fs from 'node:fs';
import { open } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { onTestFinished, vi } from 'vitest';

/** Notes each file and folder that this process syncs from now on. A power cut would need root; `scripts/power-cut` makes real ones. */
export async function watchSyncs() {
  const noted = new Set<string>();
  // A file is known by its inode and size, and a folder by its inode and those of its entries, whatever it is renamed to.
  const stateOf = (path: string) => {
    const found = fs.statSync(path);
    const inodeOf = (name: string) => `${name} ${fs.statSync(`${path}/${name}`, { throwIfNoEntry: false })?.ino}`;
    return (found.isDirectory() ? fs.readdirSync(path).map(inodeOf) : [found.size]).map(
      (part) => `${found.ino} ${part}`,
    );
  };
  const lastSynced = new Map<number, string>();
  const note = (descriptor: number) => {
    lastSynced.set(fs.fstatSync(descriptor).ino, stateOf(`/proc/self/fd/${descriptor}`).join());
    for (const state of stateOf(`/proc/self/fd/${descriptor}`)) noted.add(state);
  };

  const handle = await open('/');
  await handle.close();
  const spies = [
    vi.spyOn(fs, 'fsyncSync').mockImplementation(note),
    vi.spyOn(Object.getPrototypeOf(handle) as typeof handle, 'sync').mockImplementation(async function (
      this: typeof handle,
    ) {
      note(this.fd);
    }),
  ];
  syncBuiltinESMExports();
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  });

  return {
    /** Also shows that a removal from the folder was synced. */
    isAsSynced: (folder: string) => lastSynced.get(fs.statSync(folder).ino) === stateOf(folder).join(),
    hasContent: (file: string) => stateOf(file).every((state) => noted.has(state)),
    hasName: (folder: string, name: string) =>
      noted.has(`${fs.statSync(folder).ino} ${name} ${fs.statSync(`${folder}/${name}`).ino}`),
  };
}
