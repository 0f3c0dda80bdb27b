import { expect, test } from 'vitest';
import { touches } from '../../src/protocol/globs.js';
import { Shell } from '../support/cli.js';
import { startTeam } from '../support/team.js';

test.each([
  ['app/(admin)/**', 'app/(admin)/page.tsx', 'app/(shop)/page.tsx'],
  ['app/(admin)/**', 'app/admin/page.tsx', 'app/(admin/page.tsx'],
  ['app/\\(admin\\)/**', 'app/(admin)/page.tsx', 'app/admin/page.tsx'],
  ['**/(admin)', 'web/app/(admin)/page.tsx', 'web/app/(admins)/page.tsx'],
  ['app/{(admin),(shop)}/**/*.{ts,tsx}', 'app/(shop)/cart/page.tsx', 'app/(shop)/cart/page.css'],
  ['app/(admin)/*.@(ts|tsx)', 'app/(admin)/route.ts', 'app/(admin)/route.js'],
  ['app/(admin)/[a-z]*/*', 'app/(admin)/users/page.tsx', 'app/(admin)/_lib/db.ts'],
  ['app/(admin)/[id]/**', 'app/(admin)/[id]/page.tsx', 'app/(admin)/[key]/page.tsx'],
  ['app/@modal/(..)photo/*', 'app/@modal/(..)photo/page.tsx', 'app/@modal/(ab)photo/page.tsx'],
  ['app/[...slug]/**', 'app/[...slug]/page.tsx', 'app/[abcslug]/page.tsx'],
  ['app/[[...slug]]/*.[jt]s', 'app/[[...slug]]/route.ts', 'app/[...slug]/route.ts'],
  ['routes/[user-id]/+page.*', 'routes/[user-id]/+page.svelte', 'routes/[user-id]/page.svelte'],
  ['pages/**/[...all].vue', 'pages/docs/[...all].vue', 'pages/docs/all.vue'],
  ['routes/($lang).admin.*', 'routes/($lang).admin.users.tsx', 'routes/($lang).shop.tsx'],
  ['src/(a|b)/*', 'src/a/x', 'src/c/x'],
])('%s matches %s, and not %s', (pattern, matched, unmatched) => {
  expect([touches([matched], [pattern]), touches([unmatched], [pattern])]).toEqual([true, false]);
});

test('a rule on a route group applies, and validate and doctor warn of each pattern that matches nothing', async () => {
  const team = await startTeam({
    files: { 'app/(admin)/page.tsx': 'page' },
    gate: { steps: [{ name: 'test', run: 'true', paths: ['app', 'lib'] }] },
    project: {
      reviews: [{ from: ['security-reviewer'], paths: ['app/(admin)/**', 'app/(amdin)/**'] }],
      peoplePaths: ['.ci'],
    },
  });
  const { task } = await team.submit({ 'app/(admin)/page.tsx': 'changed', 'lib/unlanded.ts': '' });
  expect(await team.coder.show_task({ task })).toMatchObject({ missingReviews: [{ from: ['security-reviewer'] }] });

  const warnings = ['reviews.0.paths: app/(amdin)/**', 'peoplePaths: .ci', 'gate.steps.0.paths: lib'].map(
    (what) => `projects.app.${what} matches nothing on a protected tip.`,
  );
  const { checks } = await team.human.check_health();
  expect(checks.filter(({ name }) => name === 'path patterns')).toEqual(
    warnings.map((detail) => ({ name: 'path patterns', state: 'warning', detail })),
  );
  await team.stop();
  const shell = new Shell({ cwd: team.root, env: process.env });
  expect(await shell.json('validate', '--home', team.home.root)).toMatchObject({ valid: true, warnings });
});
