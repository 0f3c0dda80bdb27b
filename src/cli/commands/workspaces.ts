import type { Command } from 'commander';
import { register as registerAttach } from './attach.js';
import { register as registerWork } from './work.js';

export function register(program: Command): void {
  registerAttach(program);
  registerWork(program);
}
