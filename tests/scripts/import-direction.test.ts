import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { coreProblems, MOST_LANDING_LINES } from '../../scripts/layers/core.js';
import { findCycles } from '../../scripts/layers/graph.js';
import { importGraphs } from '../../scripts/layers/imports.js';
import { findViolations } from '../../scripts/layers/rules.js';
import { shipped } from '../../src/protocol/home.js';

const SPAWNS = "import * as processes from 'node:child_process';";

test.each([
  ['src/broker/a.ts', "import { b } from '../server/b.js';", 'not a lower layer'],
  ['src/broker/a.ts', "import type { B } from '../gate/b.js';", 'not a lower layer'],
  ['src/git/a.ts', "export * from '../sandbox/b.js';", 'not a lower layer'],
  ['src/gate/a.ts', "const load = () => import('../git-socket/b.js');", 'not a lower layer'],
  ['src/gate/a.ts', "type B = import('../agents/b.js').B;", 'not a lower layer'],
  ['src/protocol/operations/a.ts', "import '../../git/b.js';", 'not a lower layer'],
  ['src/server/a.ts', "await import('../cli/b.js');", 'not a lower layer'],
  ['src/cli/a.ts', "import { b } from '../broker/b.js';", 'only by dynamic import'],
  ['src/mcp/a.ts', "import { b } from '../cli/b.js';", 'only by dynamic import'],
  ['src/cli/a.ts', "import { b } from '../../scripts/b.js';", 'outside src/'],
  ['src/console/a.ts', "await import('../broker/b.js');", 'runs in a browser'],
  ['src/git-socket/a.ts', "import '../forge/b.js';", 'not a lower layer'],
  ['src/extras/a.ts', '', 'has no layer'],
  ['src/cli/a.ts', "import { simpleGit } from 'simple-git';", 'only src/git may start git'],
  ['src/gate/a.ts', `${SPAWNS} processes.spawn('git', ['status']);`, 'only src/git may start git'],
  ['src/gate/a.ts', `${SPAWNS} processes.execSync(\`/usr/bin/git show \${id}\`);`, 'only src/git may start git'],
  ['src/cli/a.ts', `${SPAWNS} promisify(processes.execFile)('git', []);`, 'only src/git may start git'],
])('%s may not hold: %s', (file, text, problem) => {
  expect(findViolations(file, text)).toEqual([{ line: 1, problem: expect.stringContaining(problem) }]);
});

test.each([
  ['src/server/a.ts', "import '../agents/b.js'; import '../protocol/b.js'; import './routes/b.js'; import 'fastify';"],
  ['src/protocol/operations/a.ts', "import '../fields.js';"],
  ['src/cli/a.ts', "import '../git/b.js'; await import('../server/b.js'); await import('../mcp/b.js');"],
  ['src/git/a.ts', `${SPAWNS} processes.spawn('git', []);`],
  ['src/client/a.ts', "import 'simple-git'; import '../git/b.js';"],
  ['src/sandbox/a.ts', `${SPAWNS} processes.spawn('bwrap', []); warn('git is old'); // import '../server/b.js'`],
])('%s may hold: %s', (file, text) => {
  expect(findViolations(file, text)).toEqual([]);
});

test('the check fails with the file and line of a violation in a nested folder', () => {
  const root = mkdtempSync(join(tmpdir(), 'landgate-layers-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'src/broker/tasks'), { recursive: true });
  writeFileSync(join(root, 'src/broker/tasks/a.ts'), "import 'zod';\nimport '../../server/b.js';\n");

  const check = spawnSync(shipped('node_modules/.bin/tsx'), [shipped('scripts/layers/main.ts')], { cwd: root });

  expect(check.stderr.toString()).toContain('src/broker/tasks/a.ts:2: src/broker may not import src/server');
  expect(check.status).toBe(1);
});

const sourcesOf = (files: Record<string, string>) => new Map(Object.entries(files));

test('a cycle is found inside a folder, also where types or a lazy import close it', () => {
  const sources = sourcesOf({
    'src/broker/a.ts': "import './b.js'; import './shared.js';",
    'src/broker/b.ts': "import type { C } from './c.js'; import './shared.js';",
    'src/broker/c.tsx': "const load = () => import('./a.js');",
    'src/broker/shared.ts': '',
  });

  expect(findCycles(importGraphs(sources).all)).toEqual([
    ['a.ts', 'b.ts', 'c.tsx', 'a.ts'].map((file) => `src/broker/${file}`),
  ]);
});

test.each([
  ["import '../../protocol/ids.js'; import type { M } from '../../broker/messages.js';", '', undefined],
  ["import '../../broker/messages.js';", '', 'is in the core, and may not import src/broker/messages.ts'],
  ["await import('../../broker/messages.js');", '', 'is in the core, and may not import src/broker/messages.ts'],
  ['', 'repository.moveBranch(lock, intent);', 'only the core may use moveBranch'],
  ['\n'.repeat(MOST_LANDING_LINES + 1), '', 'needs 2501 lines'],
])('the fence around the core, case %#', (inside, outside, problem) => {
  const core = 'src/git-socket/landing/land-work.ts';
  const sources = sourcesOf({ [core]: inside, 'src/broker/messages.ts': outside, 'src/protocol/ids.ts': '\n' });

  expect(coreProblems(sources, importGraphs(sources).code, [core])).toEqual(
    problem ? [expect.stringContaining(problem)] : [],
  );
});
