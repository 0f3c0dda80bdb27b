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

test.each([
  [['docs', '!docs/legal'], 'docs/guide.md', 'docs/legal/terms.md'],
  [['!docs/legal', 'docs'], 'docs/legal.md', 'docs/legal/terms.md'],
  [['api', '!**/*.md', 'api/README.md'], 'api/a.ts', 'api/README.md'],
  [['!docs', '!*.md'], '.ci/line\nbreak.md', 'docs/a.ts'],
  [['app', '!app/(admin)'], 'app/(shop)/page.tsx', 'app/(admin)/page.tsx'],
  [['!/(admin)'], 'shop/page.tsx', '(admin)/page.tsx'],
  [['!(docs|site)', 'docs/api'], 'docs/api/a.md', 'site/index.html'],
  [['docs/a', '!(docs)'], 'src/a.ts', 'docs/b'],
  [['\\!urgent'], '!urgent/a', 'other'],
  [['**', '!!urgent'], 'urgent', '!urgent/a'],
])('the list %j holds %j, and not %j', (list, held, other) => {
  expect([touches([held], list), touches([other], list), touches([other, held], list)]).toEqual([true, false, true]);
});

test('an empty list holds nothing', () => {
  expect(touches(['a'], [])).toBe(false);
});

test('a rule on a route group applies, and validate and doctor warn of each pattern that matches nothing', async () => {
  const team = await startTeam({
    files: { 'app/(admin)/page.tsx': 'page', 'docs/a.md': 'a' },
    gate: { steps: [{ name: 'test', run: 'true', paths: ['app', 'lib'] }] },
    project: {
      reviews: [{ from: ['security-reviewer'], paths: ['app/(admin)/**', 'app/(amdin)/**'] }],
      peoplePaths: ['.ci', 'docs', 'app', '!**/*.md', '!app/shop'],
    },
  });
  const { task } = await team.submit({ 'app/(admin)/page.tsx': 'changed', 'lib/unlanded.ts': '' });
  expect(await team.coder.show_task({ task })).toMatchObject({ missingReviews: [{ from: ['security-reviewer'] }] });

  const nothing = (what: string): string => `projects.app.${what} matches nothing on a protected tip.`;
  const warnings = [
    ...['reviews.0.paths: app/(amdin)/**', 'peoplePaths: .ci'].map(nothing),
    'projects.app.peoplePaths: docs matches only what a ! leaves out.',
    ...['peoplePaths: !app/shop', 'gate.steps.0.paths: lib'].map(nothing),
  ];
  const { checks } = await team.human.check_health();
  expect(checks.filter(({ name }) => name === 'path patterns')).toEqual(
    warnings.map((detail) => ({ name: 'path patterns', state: 'warning', detail })),
  );
  await team.stop();
  const shell = new Shell({ cwd: team.root, env: process.env });
  expect(await shell.json('validate', '--home', team.home.root)).toMatchObject({ valid: true, warnings });
});
