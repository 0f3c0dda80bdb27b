import { expect, test } from 'vitest';
import { applyReviewRules, isOwnWork } from '../../../src/broker/reviews/review-rules.js';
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
