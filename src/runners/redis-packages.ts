import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { shipped } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';

function isInstalled(name: string): boolean {
  try {
    createRequire(import.meta.url).resolve(name);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return false;
    throw error;
  }
}

/** Refuses unless the packages that `redis.ts` loads are installed. They are optional peers, and this loads neither. */
export function requireRedisPackages(): void {
  const missing = ['bullmq', 'ioredis'].filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  const ranges: Record<string, string> = JSON.parse(readFileSync(shipped('package.json'), 'utf8')).peerDependencies;
  const install = `npm install --global ${missing.map((name) => `'${name}@${ranges[name]}'`).join(' ')}`;
  throw new Refusal('gate-unavailable', `Workers need ${missing.join(' and ')}, which this Landgate lacks.`, {
    next: `Run this, without --global if Landgate is a project's dependency, and start Landgate again: ${install}`,
  });
}
