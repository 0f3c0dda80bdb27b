import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shipped } from '../../src/protocol/home.js';
import type { Team } from '../support/team.js';

/** The text of a shipped role's file, with some keys replaced. */
export function roleLike(role: string, changes = {}) {
  return JSON.stringify({ ...JSON.parse(readFileSync(shipped('roles', `${role}.json`), 'utf8')), ...changes });
}

/** Saves in one step, so that the service's patrol never reads half a file. */
export function save({ root }: Team, file: string, content: string | Buffer) {
  writeFileSync(join(root, 'saving'), content);
  renameSync(join(root, 'saving'), file);
}

export function writeRole(team: Team, name: string, like: string, changes = {}) {
  mkdirSync(team.home.roles, { recursive: true });
  save(team, join(team.home.roles, `${name}.json`), roleLike(like, changes));
}
