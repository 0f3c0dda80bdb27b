import { expect, test } from 'vitest';
import type { Request } from '../../../src/protocol/operations/operations.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam, type Team, YES_OR_NO } from '../../support/team.js';

const SPEC = 'spec/north-star.md';

async function citation(team: Team) {
  const { spec_path, spec_commit } = await team.coder.read_spec({ project: 'app' });
  return { project: 'app', spec_path, spec_commit: String(spec_commit) };
}

function raiseTag(team: Team, fields: Partial<Request<'raise_decision'>>) {
  return team.coder.raise_decision({ ...YES_OR_NO, action: 'git.push.tag', target: 'app:v1', ...fields });
}

test('a gated raise reaches an arbiter only by citing the spec that a person confirmed', async () => {
  const team = await startTeam({ files: { [SPEC]: '# Ship it\n' } });
  const cited = await citation(team);
  const { project, spec_commit } = cited;

  expect(await team.coder.read_spec({ project })).toMatchObject({
    spec_path: SPEC,
    spec_commit: await team.tip(),
    confirmed: false,
    text: '# Ship it\n',
  });
  expect(await outcome(raiseTag(team, cited))).toBe('spec-unconfirmed');
  expect(await outcome(team.pm.confirm_spec({ project, spec_commit }))).toBe('decision-required');
  expect(await outcome(team.human.confirm_spec({ project, spec_commit: '1'.repeat(40) }))).toBe('stale-spec');

  expect(await team.human.confirm_spec({ project, spec_commit })).toMatchObject({ confirmed: true });

  expect(await raiseTag(team, cited)).toMatchObject({ route: 'pm', spec_commit });
  expect(await raiseTag(team, { ...cited, domain: 'technical' })).toMatchObject({ route: 'cto' });
  expect(await raiseTag(team, {})).toMatchObject({ route: 'human', routeRule: 'uncited' });
  expect(await raiseTag(team, { ...cited, action: 'publish' })).toMatchObject({ route: 'human' });
  for (const fault of [
    { spec_path: 'README.md' },
    { spec_commit: undefined },
    { spec_commit: spec_commit.slice(0, 7) },
    { project: 'other' },
    { target: 'other:v1' },
  ]) {
    expect(await outcome(raiseTag(team, { ...cited, ...fault }))).toBe('invalid-spec-citation');
  }
});

test('the spec moves with the landing that changes it, and is confirmed if a person resolved that', async () => {
  const team = await startTeam({ files: { [SPEC]: 'one\n' } });
  const first = await citation(team);
  await team.human.confirm_spec({ project: 'app', spec_commit: first.spec_commit });

  await team.land(await team.approved({ 'a.txt': 'a' }));
  expect(await citation(team)).toEqual(first);

  const byArbiter = await team.land(await team.approved({ [SPEC]: 'two\n' }));
  expect(await team.pm.read_spec({ project: 'app' })).toMatchObject({
    spec_commit: byArbiter.commit,
    confirmed: false,
  });
  expect(await outcome(raiseTag(team, first))).toBe('spec-unconfirmed');
  const confirming = await team.pm.raise_decision({ ...YES_OR_NO, action: 'prd.approve', target: 'app' });
  await team.human.resolve_decision({ decision: confirming.id, choice: 'yes' });

  team.editBusiness((business) => {
    business.projects.app.peoplePaths = ['spec'];
  });
  const { commit } = await team.land(await team.approved({ [SPEC]: 'three\n' }));

  expect(await team.pm.read_spec({ project: 'app' })).toMatchObject({ spec_commit: commit, confirmed: true });
  await expect(raiseTag(team, first)).rejects.toMatchObject({ code: 'stale-spec', fields: { spec_commit: commit } });
  const withOldLeave = team.pm.confirm_spec({ project: 'app', spec_commit: String(commit), decision: confirming.id });
  expect(await outcome(withOldLeave)).toBe('decision-mismatch');
  expect(await team.pm.show_decision({ decision: confirming.id })).toMatchObject({ state: 'approved' });
});

test('a project with no spec has nothing to cite or confirm', async () => {
  const team = await startTeam();
  const guess = { project: 'app', spec_commit: await team.tip() };

  expect(await team.coder.read_spec({ project: 'app' })).toMatchObject({ spec_commit: null, confirmed: false });
  expect(await outcome(raiseTag(team, { ...guess, spec_path: SPEC }))).toBe('invalid-spec-citation');
  expect(await outcome(team.human.confirm_spec(guess))).toBe('not-found');
});
