import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gitText, runGit } from '../../src/git/start-git.js';
import { makeSource, scratchFolder } from '../support/team.js';

const repository = async () => join((await makeSource(join(scratchFolder(), 'source'))).folder, '.git');

test('an argument, a variable and the input reach git as they are, whatever a shell would make of them', async () => {
  const gitDir = await repository();
  const witness = join(gitDir, 'ran');
  const parts = [`$(touch ${witness})`, `\`touch ${witness}\``, '$HOME', ...Array.from('"\'\\)(;#*!é\n a')];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 4 }).map((chosen) => `x${chosen.join('')}x`);

  await fc.assert(
    fc.asyncProperty(text, async (given) => {
      const env = { GIT_EDITOR: given };
      const blob = await gitText(gitDir, ['hash-object', '-w', '--stdin'], { input: `${given}\n` });
      expect(await gitText(gitDir, ['config', '--default', given, 'not.set'])).toBe(given);
      expect(await gitText(gitDir, ['var', 'GIT_EDITOR'], { env })).toBe(given);
      expect(await gitText(gitDir, ['cat-file', 'blob', blob])).toBe(given);
    }),
    { seed: 1, numRuns: 60 },
  );

  expect(existsSync(witness)).toBe(false);
});

test('output keeps its bytes, no variable outlives its command, and a failure has its words and its kind', async () => {
  const gitDir = await repository();
  const input = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 256));
  const blob = await gitText(gitDir, ['hash-object', '-w', '--stdin'], { input });
  await gitText(gitDir, ['version'], { env: { GIT_OBJECT_DIRECTORY: '/nowhere' } });

  expect((await runGit(gitDir, ['cat-file', 'blob', blob])).stdout.equals(input)).toBe(true);
  expect(await runGit(gitDir, ['config', 'not.set'], { answers: [1] })).toEqual({ status: 1, stdout: Buffer.alloc(0) });
  await expect(runGit(gitDir, ['cat-file', 'blob', 'nothing'])).rejects.toMatchObject({
    stderr: 'fatal: Not a valid object name nothing',
    killed: false,
  });
  await expect(runGit(gitDir, ['die'], { config: { 'alias.die': '!kill -9 $PPID' } })).rejects.toMatchObject({
    killed: true,
  });
});

test('a new repository keeps its refs as files and names objects by SHA-1, whatever git would choose', async () => {
  const gitDir = join(scratchFolder(), 'new.git');
  const config = { 'init.defaultRefFormat': 'reftable', 'init.defaultObjectFormat': 'sha256' };

  await runGit(gitDir, ['init', '--bare'], { config });

  expect(await gitText(gitDir, ['config', '--local', '--list'])).not.toContain('extensions.');
});
