import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findViolations } from '../../scripts/layers/rules.js';
import { shipped } from '../../src/protocol/home.js';

const SPAWNS = "import * as processes from 'node:child_process';";

test.each([
  ['src/broker/a.ts', "import { b } from '../server/b.js';", 'not a lower layer'],
  ['src/broker/a.ts', "import type { B } from '../gate/b.js';", 'not a lower layer'],
  ['src/git/a.ts', "export * from '../sandbox/b.js';", 'not a lower layer'],
  ['src/gate/a.ts', "const load = () => import('../git-socket/b.js');", 'not a lower layer'],
  ['src/gate/a.ts', "type B = import('../runs/b.js').B;", 'not a lower layer'],
  ['src/protocol/operations/a.ts', "import '../../git/b.js';", 'not a lower layer'],
  ['src/server/a.ts', "await import('../cli/b.js');", 'not a lower layer'],
  ['src/cli/a.ts', "import { b } from '../broker/b.js';", 'only by dynamic import'],
  ['src/mcp/a.ts', "import { b } from '../cli/b.js';", 'only by dynamic import'],
  ['src/cli/a.ts', "import { b } from '../../scripts/b.js';", 'outside src/'],
  ['src/console/a.ts', "await import('../broker/b.js');", 'runs in a browser'],
  ['src/extras/a.ts', '', 'has no layer'],
  ['src/cli/a.ts', "import { simpleGit } from 'simple-git';", 'only src/git may start git'],
  ['src/gate/a.ts', `${SPAWNS} processes.spawn('git', ['status']);`, 'only src/git may start git'],
  ['src/gate/a.ts', `${SPAWNS} processes.execSync(\`/usr/bin/git show \${id}\`);`, 'only src/git may start git'],
  ['src/cli/a.ts', `${SPAWNS} promisify(processes.execFile)('git', []);`, 'only src/git may start git'],
])('%s may not hold: %s', (file, text, problem) => {
  expect(findViolations(file, text)).toEqual([{ line: 1, problem: expect.stringContaining(problem) }]);
});

test.each([
  ['src/server/a.ts', "import '../runs/b.js'; import '../protocol/b.js'; import './routes/b.js'; import 'fastify';"],
  ['src/protocol/operations/a.ts', "import '../fields.js';"],
  ['src/cli/a.ts', "import '../git/b.js'; await import('../server/b.js'); await import('../mcp/b.js');"],
  ['src/git/a.ts', `${SPAWNS} import 'simple-git'; processes.spawn('git', []);`],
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
