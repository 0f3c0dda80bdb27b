import { expect, test } from 'vitest';
import { gateLogPath } from '../../src/gate/gate-log.js';
import { missingInputHints } from '../../src/gate/missing-inputs.js';
import { soughtIn } from '../../src/gate/not-found-names.js';
import { Withheld } from '../../src/gate/withheld-files.js';
import { gateRig } from './gate-rig.js';

const PATHS = [
  ...'api/src/a.ts api/package.json api/NOTES.md package.json package-lock.json tsconfig.base.json Makefile'.split(' '),
  ...'packages/shared/package.json packages/shared/util.js packages/shared/types.ts web/package.json'.split(' '),
  ...'scripts/test lib/util.h rules.mk libs/pylib/__init__.py api/helpers.py web/src/typo.ts tools/tsc'.split(' '),
  'fixtures/my data.json',
];
const withheld = new Withheld(PATHS, ['api', '!**/*.{md,py}'], new Map([['@acme/shared', 'packages/shared']]));
const meant = (line: string, elsewhere = false) => soughtIn(line).flatMap((one) => withheld.meaningsOf(one, elsewhere));

// As Node 20, TypeScript 6, npm 11, pnpm 10, Python 3.11, GNU make, gcc, dash and bash print them.
test.each([
  ["Error: Cannot find module '../../packages/shared/util'", 'packages/shared/util.js'],
  [
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/landgate/checkout/packages/shared/util.js' imported from /landgate/checkout/api/src/b.mjs",
    'packages/shared/util.js',
  ],
  ["Error [ERR_MODULE_NOT_FOUND]: Cannot find package '@acme/shared' imported from /a/c.mjs", 'packages/shared'],
  ["Error: ENOENT: no such file or directory, open 'fixtures/my data.json'", 'fixtures/my data.json'],
  ["error TS5083: Cannot read file '/h/scratch/G-1-a1B2c3/checkout/tsconfig.base.json'.", 'tsconfig.base.json'],
  [
    "api/src/d.ts(1,17): error TS2307: Cannot find module '../../packages/shared/types.js' or its corresponding type declarations.",
    'packages/shared/types.ts',
  ],
  ['npm error The `npm ci` command can only install with an existing package-lock.json or', 'package-lock.json'],
  ['npm error   --workspace=web', 'web'],
  ['npm error request to https://registry.npmjs.org/@acme%2fshared failed: cache mode is', 'packages/shared'],
  [
    "npm error enoent Could not read package.json: Error: ENOENT: no such file or directory, open '/landgate/checkout/package.json'",
    'package.json',
  ],
  [
    ' ERR_PNPM_WORKSPACE_PKG_NOT_FOUND  In api: "@acme/shared@workspace:*" is in the dependencies but no package named "@acme/shared" is present in the workspace',
    'packages/shared',
  ],
  ["ModuleNotFoundError: No module named 'pylib'", 'libs/pylib'],
  ["ImportError: cannot import name 'helpers' from 'api' (unknown location)", 'api/helpers.py'],
  ["python3: can't open file '/landgate/checkout/scripts/test': [Errno 2] No such file or directory", 'scripts/test'],
  ["FileNotFoundError: [Errno 2] No such file or directory: 'NOTES.md'", 'api/NOTES.md'],
  ["make: *** No rule to make target '../lib/util.h', needed by 'all'.  Stop.", 'lib/util.h'],
  ['inc.mk:1: ../rules.mk: No such file or directory', 'rules.mk'],
  ['make: *** No targets specified and no makefile found.  Stop.', 'Makefile'],
  ['api/m.c:1:10: fatal error: ../lib/util.h: No such file or directory', 'lib/util.h'],
  ['sh: 1: scripts/test: not found', 'scripts/test'],
  ['sh: 1: .: cannot open ./scripts/test: No such file', 'scripts/test'],
  ["sh: 1: cd: can't cd to web", 'web'],
  ['bash: scripts/test: No such file or directory', 'scripts/test'],
  ["cat: 'fixtures/my data.json': No such file or directory", 'fixtures/my data.json'],
])('%s', (line, path) => {
  expect(meant(line)).toEqual([path]);
});

test.each([
  ['a file that is nowhere', "Error: Cannot find module './nowhere'"],
  ['a namesake in a folder that the job cannot have been in', "Error: Cannot find module './typo'"],
  ['a program', 'sh: 1: web: not found'],
  ['a file outside the checkout', "Error: ENOENT: no such file or directory, open '/etc/scripts/test'"],
  ['a file that it was given', "Error: Cannot find module './src/a.ts'"],
  ['a line that is no complaint', "reading 'scripts/test'"],
  ['a folder that holds no Python', "ModuleNotFoundError: No module named 'shared'"],
])('no hint for %s', (_what, line) => {
  expect(meant(line)).toEqual([]);
});

test("a path in an outside CI's checkout is known by its end", () => {
  const line = "Error: ENOENT: no such file or directory, open '/home/runner/work/app/app/web/package.json'";

  expect(meant(line, true)).toEqual(['web/package.json']);
});

test('the failed step of a real job is explained, and what earlier steps and the teardown missed is not', async () => {
  const files = { 'api/a.js': "require('../shared/util')", 'api/a.md': '', 'shared/util.js': '', 'x/y': '' };
  const rig = gateRig('none', files);
  const steps = [
    { name: 'passes', run: 'cat x/y; true' },
    { name: 'fails', run: 'node api/a.js; cat api/a.md; git status' },
  ];
  const fields = { job: { name: 'api', inputs: ['api', '!**/*.md'] }, run: 'G-1' };
  await rig.run({ steps, teardown: 'cat base.txt' }, fields);

  expect(await missingInputHints(rig.job({ steps }, fields), gateLogPath(rig.home, 'G-1'), 'HERE')).toEqual([
    `The job api was not given "shared/util.js". If it needs that, add it to the job's inputs: HERE in business.json.`,
    `The job api was not given "api/a.md". If it needs that, narrow "!**/*.md" in the job's inputs: HERE in business.json.`,
    expect.stringContaining('A job has no git repository'),
  ]);
});
