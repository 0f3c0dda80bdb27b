// Prints `N passed, N failed` from vitest's JSON report, and fails unless every test ran and passed.
import { existsSync, readFileSync } from 'node:fs';

interface FileResult {
  name: string;
  status: string;
  assertionResults: { fullName: string; status: string }[];
}

const report = process.argv[2] ?? '';
const files: FileResult[] = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).testResults : [];

const failures = files.flatMap(({ name, status, assertionResults }) => {
  const notPassed = assertionResults.filter((test) => test.status !== 'passed');
  // A file that does not load, or whose hook throws, fails with no failed test.
  if (status === 'failed' && notPassed.length === 0) return [`failed: ${name}`];
  return notPassed.map((test) => `${test.status}: ${name} > ${test.fullName}`);
});
const passed = files.flatMap((file) => file.assertionResults).filter((test) => test.status === 'passed').length;

for (const failure of failures) console.log(failure);
if (files.length === 0) console.log('vitest reported no tests.');
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = passed > 0 && failures.length === 0 ? 0 : 1;
