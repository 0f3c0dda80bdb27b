import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { openOwnMount } from './own-mount.js';

const IMAGE_BYTES = 2 * 2 ** 30;
const UNMOUNT_MS = 30_000;

/** Left alone, ext4 would write its journal every 5 s, and would write a file that is renamed over another unasked. */
const MOUNT_OPTIONS = 'loop,commit=600,noauto_da_alloc';

/** At the word, EXT4_IOC_SHUTDOWN on descriptor 3, with the flag that writes neither data nor the journal. Node has no ioctl. */
const SHUT_DOWN = `
  open(my $mount, '<&=', 3) or die "open: $!";
  exit unless <STDIN>;
  my $flag = pack('L', 2);
  ioctl($mount, 0x8004587D, $flag) or die "ioctl: $!";`;

const run = promisify(execFile);

/** An ext4 file system in a file of its own, whose power can be cut. It needs root. */
export class LoopDisk {
  readonly folder: string;
  readonly #image: string;
  #switch: { flip(word?: string): void; status: Promise<unknown> } | undefined;

  private constructor(parent: string) {
    this.folder = join(parent, 'disk');
    this.#image = join(parent, 'disk.img');
  }

  static async make(parent: string): Promise<LoopDisk> {
    const disk = new LoopDisk(parent);
    mkdirSync(disk.folder);
    writeFileSync(disk.#image, '', { flag: 'wx' });
    truncateSync(disk.#image, IMAGE_BYTES);
    await run('mkfs.ext4', ['-q', disk.#image]);
    await disk.mount();
    return disk;
  }

  /** The process that will cut the power starts now, so that nothing has time to be synced between a kill and the cut. */
  async mount(): Promise<void> {
    await run('mount', ['-t', 'ext4', '-o', MOUNT_OPTIONS, this.#image, this.folder]);
    const descriptor = openOwnMount(this.folder, this.#image);
    const child = spawn('perl', ['-e', SHUT_DOWN], {
      detached: true,
      stdio: ['pipe', 'ignore', 'inherit', descriptor],
    });
    closeSync(descriptor);
    this.#switch = { flip: (word) => child.stdin?.end(word), status: once(child, 'exit').then(([status]) => status) };
  }

  /** Drops all that was not synced, and unmounts. */
  cutPower(): Promise<void> {
    return this.#leave('cut\n');
  }

  /** Keeps all that was written. */
  unmount(): Promise<void> {
    return this.#leave();
  }

  async #leave(word?: string): Promise<void> {
    const armed = this.#switch;
    if (!armed) return;
    this.#switch = undefined;
    armed.flip(word);
    const status = await armed.status;
    // The children of a killed service use the disk until their next read or write fails.
    for (const deadline = performance.now() + UNMOUNT_MS; ; await setTimeout(20)) {
      const failure = await run('umount', [this.folder]).then(
        () => undefined,
        (error: Error) => error,
      );
      if (!failure) break;
      if (performance.now() > deadline) throw failure;
    }
    if (status !== 0) throw new Error(`The shutdown of ${this.folder} failed.`);
  }
}
