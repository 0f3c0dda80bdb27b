import { readdirSync, readFileSync } from 'node:fs';
import { findViolations } from './rules.js';

const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.[cm]?[jt]sx?$/.test(file))
  .map((file) => `src/${file}`)
  .sort();

const violations = files.flatMap((file) =>
  findViolations(file, readFileSync(file, 'utf8')).map(({ line, problem }) => `${file}:${line}: ${problem}`),
);

if (violations.length > 0) {
  console.error(violations.join('\n'));
  process.exitCode = 1;
} else {
  console.log(`Imports point downward in all ${files.length} source files.`);
}
