import { expect, test } from 'vitest';
import { businessFrom } from '../../../src/broker/settings/business-file.js';
import { roleLike } from '../home-roles.js';
import { refusalOf } from '../record-rig.js';

const TEAM = { human: { role: 'human' }, cto: { role: 'cto' }, pm: { role: 'pm' } };
const gate = { steps: [] };

const file = (changes = {}) => JSON.stringify({ version: 1, instances: TEAM, ...changes }, null, 2);
const withInstances = (more: object) => file({ instances: { ...TEAM, ...more } });
const withProject = (settings: object) => file({ projects: { app: { gate, ...settings } } });

function expectRefused(business: string, roles: Record<string, string>, cause: string) {
  expect(refusalOf(() => businessFrom({ business, roles }))).toMatchObject({
    code: 'invalid-business',
    message: expect.stringContaining(cause),
  });
}

test.each([
  ['projects.app: Unrecognized key: "peoplePath"', withProject({ peoplePath: ['.ci'] })],
  ['version', file({ version: 2 })],
  ['instances.x.role: there is no role codr', withInstances({ x: { role: 'codr' } })],
  ['instances.x.limits.authority.0', withInstances({ x: { role: 'coder', limits: { authority: ['git.push'] } } })],
  ['instances.../x: expected up to 64 letters', withInstances({ '../x': { role: 'coder' } })],
  ["instances.Landgate: that is the service's own name", withInstances({ Landgate: { role: 'coder' } })],
  ['instances.human: only a person', withInstances({ human: { role: 'coder' }, ada: { role: 'human' } })],
  ['instances.CTO: it differs from cto only in letter case', withInstances({ CTO: { role: 'coder' } })],
  ['projects.App: it differs from app', file({ projects: { app: { gate }, App: { gate } } })],
  ['at least one must be a human', withInstances({ human: undefined })],
  ['instances.x.builtin', withInstances({ x: { role: 'reviewer', builtin: true } })],
  ['arbiters.delivery: there is no instance pm', withInstances({ pm: undefined })],
  ["arbiters.technical: an arbiter's role cannot have messaging", withInstances({ cto: { role: 'merge-gate' } })],
  ['projects.app.reviews: there is no role or instance reviwer', withProject({ reviews: [{ from: ['reviwer'] }] })],
  ['newProjects.reviews: there is no role or instance ada', file({ newProjects: { reviews: [{ from: ['ada'] }] } })],
  ['projects.app.reviews.0.count', withProject({ reviews: [{ from: ['reviewer'], count: 0 }] })],
  ['a project must state its gate steps', withProject({ gate: {} })],
  ['protect.0: expected a branch name', withProject({ protect: ['refs/heads/main'] })],
  ['peoplePaths.0: expected / between folders', withProject({ peoplePaths: ['src\\auth'] })],
  ['peoplePaths.1: expected / between folders', withProject({ peoplePaths: ['app/\\[id\\]', '.ci\\**'] })],
  ['peoplePaths.0: expected a glob with no space', withProject({ peoplePaths: ['package.json '] })],
  ['paths.0: expected a glob right after', withProject({ reviews: [{ from: ['reviewer'], paths: ['! docs'] }] })],
  ['peoplePaths.1: expected a glob right after', withProject({ peoplePaths: ['docs', '!'] })],
  ['repeats the key "cto", on line 10', file().replace('"pm": {', '"cto": {')],
  ['on line 3: Unexpected token', file().replace('"instances"', '"note": // ours\n"instances"')],
  ['on line 1: Unexpected token', `// ours\n${file()}`],
  ['on line 13: Expected double-quoted property name', file().replace('"pm"\n    }', '"pm"\n    },')],
  ['is not valid JSON: Unexpected end', ''],
])('business.json is refused with: %s', (cause, business) => {
  expectRefused(business, {}, cause);
});

test.each([
  ['deploy is a hard wait', { withinRole: ['deploy'] }],
  ['role.add is a hard wait', { crossRole: ['role.add'] }],
  ['withinRole: git.merge.protected always needs a decision', { withinRole: ['git.merge.protected'] }],
  ['message.send is in both', { crossRole: ['message.send'] }],
  ['Unrecognized key: "within"', { within: [] }],
  ['messaging: there is no role or instance ctoo', { messaging: { sendTo: ['@technical'], receiveFrom: ['ctoo'] } }],
])('a role file is refused with: %s', (cause, changes) => {
  expectRefused(file(), { 'ops.json': roleLike('coder', changes) }, `roles/ops.json: ${cause}`);
});

test('not even people can be given landing within their role', () => {
  const human = roleLike('human', { withinRole: ['git.merge.protected'], crossRole: [] });

  expectRefused(file(), { 'human.json': human }, 'always needs a decision');
});

test('a syntax error does not quote the file, which may hold a secret', () => {
  const refusal = refusalOf(() => businessFrom({ business: '{"secret": hunter2hunter2}', roles: {} }));

  expect(refusal?.message).toBe("business.json is not valid JSON, on line 1: Unexpected token 'h'.");
});

test('what a file leaves out takes its default', () => {
  const { arbiters, projects } = businessFrom({ business: withProject({}), roles: {} });

  expect(arbiters).toEqual({ technical: 'cto', delivery: 'pm' });
  expect(projects.get('app')).toMatchObject({
    strategy: 'merge',
    reviews: [{ from: ['reviewer', 'maintainer'], count: 1 }],
    peoplePaths: [],
    twoPerson: false,
    gate: { timeoutSeconds: 1800, slots: 1, batch: 1, retries: 0, sandbox: 'bwrap', network: true, reuse: true },
  });
});
