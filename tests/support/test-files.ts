import { readdirSync, readFileSync } from 'node:fs';
import { shipped } from '../../src/protocol/home.js';

/** Every test file, by its path from the repository's root. */
export function testFiles(): string[] {
  return readdirSync(shipped('tests'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => `tests/${file}`);
}

/** A mock does not reach modules that an earlier file has loaded, and would stay for the next file. */
export function mocksModules(file: string): boolean {
  return /\bvi\.(mock|doMock|resetModules)\(/.test(readFileSync(shipped(file), 'utf8'));
}
