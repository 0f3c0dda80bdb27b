import { expect, test } from 'vitest';
import { applyReviewRules, isAskedBy, isOwnWork, voicesFor } from '../../../src/broker/reviews/review-rules.js';
import { instanceNamed } from '../../../src/broker/settings/business.js';
import type { ReviewRule } from '../../../src/protocol/settings/project-settings.js';
import { businessWith } from '../record-rig.js';

const business = businessWith({ instances: { second: { role: 'reviewer' } } });
const ONE = { from: ['reviewer', 'maintainer'], count: 1 };
const TWO = { from: ['reviewer'], count: 2 };
const AUTH = { from: ['security-reviewer'], count: 1, paths: ['src/auth/**'] };
const NAMED = { from: ['second'], count: 1 };

interface Given {
  paths?: string[];
  authors?: string[];
  twoPerson?: boolean;
}

test.each<[string, ReviewRule[], string[], Given, number[]]>([
  ['no rules', [], [], {}, []],
  ['no approval', [ONE], [], {}, [1]],
  ['any named role', [ONE], ['maintainer'], {}, [0]],
  ['another instance of the role', [ONE], ['second'], {}, [0]],
  ['more than enough', [ONE], ['reviewer', 'maintainer'], {}, [0]],
  ['a role that is not named', [ONE], ['tester'], {}, [1]],
  ['one of two', [TWO], ['reviewer'], {}, [1]],
  ['two of two', [TWO], ['reviewer', 'second'], {}, [0]],
  ['the named instance', [NAMED], ['second'], {}, [0]],
  ["the named instance's peer", [NAMED], ['reviewer'], {}, [1]],
  ['a guarded path untouched', [ONE, AUTH], ['reviewer'], { paths: ['src/author.ts'] }, [0]],
  ['a guarded path touched', [ONE, AUTH], ['reviewer'], { paths: ['a.txt', 'src/auth/.keys/a'] }, [0, 1]],
  ['a person, once for each rule', [TWO, AUTH], ['ada'], { paths: ['src/auth/a'] }, [1, 0]],
  ['an agent who is an author', [ONE], ['maintainer'], { authors: ['coder', 'maintainer'] }, [1]],
  ['a person who is an author', [ONE], ['ada'], { authors: ['ada'] }, [0]],
  ['that person under twoPerson', [ONE], ['ada'], { authors: ['ada'], twoPerson: true }, [1]],
  ['another person under twoPerson', [ONE], ['human'], { authors: ['ada'], twoPerson: true }, [0]],
])('approvals still lacking: %s', (_, reviews, names, given, lacking) => {
  const { paths = ['a.txt'], authors = ['coder'], twoPerson = false } = given;
  const approvers = names.map((name) => instanceNamed(business, name));

  expect(applyReviewRules({ project: { reviews, twoPerson }, paths, authors, approvers })).toEqual(
    lacking.map((count, index) => ({ rule: reviews[index], lacking: count })),
  );
});

test.each([
  { author: true, person: false, twoPerson: false, own: true },
  { author: true, person: false, twoPerson: true, own: true },
  { author: true, person: true, twoPerson: false, own: false },
  { author: true, person: true, twoPerson: true, own: true },
  { author: false, person: false, twoPerson: true, own: false },
])('own work: %o', ({ author, person, twoPerson, own }) => {
  expect(isOwnWork({ name: 'judge', person }, author ? ['judge'] : ['other'], { twoPerson })).toBe(own);
});

const owned = businessWith({
  instances: {
    Guest: { role: 'human', admin: false, accounts: ['visitor@example.com'] },
    'guests-agent': { role: 'reviewer', owner: 'Guest' },
    'adas-agent': { role: 'reviewer', owner: 'ada' },
  },
});
const instancesNamed = (names: string[]) => names.map((name) => instanceNamed(owned, name));

test.each([
  ['guests-agent', true, true],
  ['visitor@example.com', true, true],
  ['adas-agent', true, false],
  ['guests-agent', false, false],
])("the work of %s, with twoPerson %s, is Guest's own: %s", (author, twoPerson, own) => {
  expect(isOwnWork({ name: 'Guest', person: true }, [author], { twoPerson, owners: owned.owners })).toBe(own);
});

test.each([
  [['@guest'], true],
  [['@other', '@GUEST'], true],
  [['@acme/payments'], true],
  [['@payments'], false],
  [['@human'], false],
  [['/payments'], false],
  [['@/x@acme/payments'], false],
  [['@acme/guest'], false],
])('CODEOWNERS that names %j asks Guest: %s', (from, asked) => {
  const guest = { ...instanceNamed(owned, 'Guest'), groups: ['Payments'] };

  expect(isAskedBy({ from, source: 'CODEOWNERS:1' }, guest)).toBe(asked);
});

test.each<[string, ReviewRule, string[], number]>([
  ['a member and their agent', TWO, ['Guest', 'guests-agent'], 1],
  ['an administrator and their agent', TWO, ['ada', 'adas-agent'], 2],
  ['an agent whose owner would not count', { ...TWO, only: true }, ['adas-agent', 'reviewer'], 1],
  ['an agent whose owner would', { ...TWO, from: ['reviewer', 'ada'], only: true }, ['adas-agent'], 1],
])('voices: %s', (_, rule, names, voices) => {
  expect(voicesFor(rule, instancesNamed(names))).toBe(voices);
});
