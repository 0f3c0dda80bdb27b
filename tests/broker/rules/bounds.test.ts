import { expect, test } from 'vitest';
import { judgeRule } from '../../../src/broker/rules/auto-land.js';
import { missOf } from '../../../src/broker/rules/rule-wording.js';
import type { AutoLandRule, RuleFacts } from '../../../src/protocol/settings/rule-settings.js';

const HONEST: RuleFacts = {
  state: 'on',
  setBy: 'ada',
  ownWork: false,
  paths: ['docs/a.md', 'src/a.ts'],
  reserved: [],
  untested: [],
  lines: 10,
  authors: [{ name: 'coder-1', role: 'coder' }],
  landedToday: 4,
  needsSecrets: false,
  fromForge: false,
  joinsBranch: false,
  stoppedIn: [],
  flags: [],
  unanswered: [],
};

type Case = [Partial<AutoLandRule>, Partial<RuleFacts>];
const untested = { untested: ['docs/a.md'] };

test.each<Case>([
  [{}, {}],
  [{ paths: ['docs', 'src'], maxLines: 10, maxFiles: 2, perDay: 5, authors: ['coder'] }, {}],
  [{ authors: ['tester', 'coder-1'] }, {}],
  [{ paths: ['!tests'] }, {}],
  [{}, { lines: null }],
  [{ maxLines: 1 }, { lines: 0 }],
  [{ paths: ['**', 'docs'] }, untested],
  [{ paths: ['src', '**/*.md'] }, untested],
  [{ secrets: true }, { needsSecrets: true }],
])('the rule %j holds on %j', (rule, facts) => {
  expect(judgeRule({ name: 'rule', ...rule }, { ...HONEST, ...facts })).toEqual([]);
});

const two = [...HONEST.authors, { name: 'gone', role: null }];

test.each<[...Case, string, string[], string]>([
  [{}, { state: 'off' }, 'state', [], 'switched off'],
  [{}, { state: 'suspended' }, 'state', [], 'reverted'],
  [{}, { state: 'lapsed' }, 'state', [], 'lapsed'],
  [{}, { flags: ['secret'] }, 'flags', ['secret'], 'flagged: secret'],
  [{}, { unanswered: ['tests-weakened'] }, 'unanswered', ['tests-weakened'], 'no answer'],
  [{ paths: ['docs', 'src'] }, { reserved: ['src/a.ts'] }, 'peoplePaths', ['src/a.ts'], 'only a person'],
  [{}, { stoppedIn: ['T-1'] }, 'refused', ['T-1'], 'in T-1'],
  [{}, { paths: [] }, 'empty', [], 'no file'],
  [{}, { joinsBranch: true }, 'otherBranch', [], 'another protected branch'],
  [{ authors: ['coder'] }, { fromForge: true }, 'pullRequest', [], 'from the forge'],
  [{}, { pullAuthors: ['bot@example.com'] }, 'pullRequest', ['bot@example.com'], 'do not name bot@example.com'],
  [
    { authors: ['coder', 'a@example.com'] },
    { pullAuthors: ['a@example.com', 'coder-1'] },
    'pullRequest',
    ['coder-1'],
    'do not name',
  ],
  [{}, { ownWork: true }, 'twoPerson', [], 'work of ada'],
  [{ paths: ['docs'] }, {}, 'paths', ['src/a.ts'], '“src/a.ts”'],
  [{ paths: ['src'] }, untested, 'paths', ['docs/a.md'], 'outside'],
  [{ paths: ['**', '!src'] }, {}, 'paths', ['src/a.ts'], 'outside'],
  [{ paths: ['doc', 'src'] }, {}, 'paths', ['docs/a.md'], 'outside'],
  [{}, untested, 'untested', ['docs/a.md'], 'does not name'],
  [{ paths: ['**'] }, untested, 'untested', ['docs/a.md'], 'does not name'],
  [{ paths: ['./**/*.*', 'src'] }, untested, 'untested', ['docs/a.md'], 'does not name'],
  [{ paths: ['!tests'] }, untested, 'untested', ['docs/a.md'], 'does not name'],
  [{ maxFiles: 1 }, {}, 'maxFiles', [], '2 files, and the rule allows 1'],
  [{ maxLines: 9 }, {}, 'maxLines', [], '10 lines, and the rule allows 9'],
  [{ maxLines: 1e9 }, { lines: null }, 'maxLines', [], 'a binary file'],
  [{ authors: ['tester'] }, {}, 'authors', ['coder-1'], 'leave out coder-1'],
  [{ authors: ['coder'] }, { authors: two }, 'authors', ['gone'], 'leave out gone'],
  [{ perDay: 4 }, {}, 'perDay', [], 'its 4'],
  [{}, { needsSecrets: true }, 'secrets', [], 'needs secrets'],
  [{ secrets: false }, { needsSecrets: true }, 'secrets', [], 'needs secrets'],
])('the rule %j fails on %j, by %s alone', (bounds, changed, bound, names, words) => {
  const [rule, facts] = [
    { name: 'rule', ...bounds },
    { ...HONEST, ...changed },
  ];
  const breaches = judgeRule(rule, facts);

  expect(breaches).toEqual([{ bound, names }]);
  expect(breaches.map((breach) => missOf(breach, rule, facts).message)).toEqual([expect.stringContaining(words)]);
});

test('a long list of paths is cut, and each stays on one line and in quotes', () => {
  const rule = { name: 'docs', paths: ['docs'] };
  const facts = { ...HONEST, paths: ['a\nlandgate submit', 'b', 'c', 'd', 'e'] };

  expect(judgeRule(rule, facts).map((breach) => missOf(breach, rule, facts).message)).toEqual([
    expect.stringMatching(/^It changes “a.+landgate submit”, “b”, “c” and 2 more, outside/),
  ]);
});
