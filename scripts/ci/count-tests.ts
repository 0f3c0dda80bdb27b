// Prints `N passed, N failed` from vitest's JSON reports, and fails unless every test ran and passed.
import { existsSync, readFileSync } from 'node:fs';

interface FileResult {
  name: string;
  status: string;
  assertionResults: { fullName: string; status: string }[];
}

const reports = process.argv.slice(2).map((path) => {
  const results: FileResult[] = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).testResults : [];
  return { path, results };
});
const files = reports.flatMap(({ results }) => results);
const empty = reports.filter(({ results }) => results.length === 0);

const failures = files.flatMap(({ name, status, assertionResults }) => {
  const notPassed = assertionResults.filter((test) => test.status !== 'passed');
  // A file that does not load, or whose hook throws, fails with no failed test.
  if (status === 'failed' && notPassed.length === 0) return [`failed: ${name}`];
  return notPassed.map((test) => `${test.status}: ${name} > ${test.fullName}`);
});
const passed = files.flatMap((file) => file.assertionResults).filter((test) => test.status === 'passed').length;

for (const failure of failures) console.log(failure);
for (const { path } of empty) console.log(`vitest reported no tests in ${path}.`);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = passed > 0 && failures.length === 0 && empty.length === 0 ? 0 : 1;
