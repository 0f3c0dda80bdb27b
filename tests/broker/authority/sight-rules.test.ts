import { expect, test } from 'vitest';
import { maySee, maySeeMatter, projectsSeenBy, seesAllOf, shareAProject } from '../../../src/broker/authority/sight.js';
import { requireTokenRights } from '../../../src/broker/authority/token-rights.js';
import type { Business, Instance } from '../../../src/broker/settings/business.js';

/** Each letter is a project. */
const viewer = (letters: string) => ({ projects: letters === 'all' ? undefined : letters.split('') });

test.each([
  ['all', 'ab'],
  ['a', 'a'],
  ['c', ''],
  ['', ''],
])('of the projects a and b, a viewer of "%s" sees "%s"', (given, seen) => {
  const projects = new Map(Object.entries({ a: {}, b: {} }));

  expect(projectsSeenBy({ projects }, viewer(given)).join('')).toBe(seen);
  expect(maySee(viewer(given), 'a')).toBe(seen.includes('a'));
});

test.each([
  ['all', 'all', true, true],
  ['all', 'a', true, true],
  ['a', 'all', false, true],
  ['ab', 'a', true, true],
  ['a', 'ab', false, true],
  ['ac', 'ab', false, true],
  ['a', 'b', false, false],
  ['a', '', true, true],
  ['', 'a', false, false],
])('"%s" and "%s": the first sees all of the second: %s; they share a project: %s', (one, other, seesAll, share) => {
  expect([seesAllOf(viewer(one), viewer(other)), shareAProject(viewer(one), viewer(other))]).toEqual([seesAll, share]);
});

test.each([
  ['a', 'a', null, true],
  ['a', 'b', null, false],
  ['', null, null, true],
  ['a', null, 'narrow', true],
  ['a', 'a', 'wide', false],
  ['a', 'b', 'narrow', false],
  ['ab', null, 'gone', false],
  ['all', null, 'gone', true],
])('a viewer of "%s" may see a matter of %s, written by %s: %s', (given, project, author, expected) => {
  const instances = new Map(Object.entries({ narrow: viewer('a'), wide: viewer('ab') }));

  expect(maySeeMatter({ instances }, viewer(given), { project, author })).toBe(expected);
});

test.each([
  ['human', 'coder', true],
  ['ada', 'ada', true],
  ['ada', 'adas-coder', true],
  ['ada', 'coder', false],
  ['ada', 'human', false],
])('%s keeps the tokens of %s: %s', (person, holder, keeps) => {
  const business = { owners: new Map([['adas-coder', 'ada']]) } as Business;
  const ask = () => requireTokenRights(business, { name: person, admin: person === 'human' } as Instance, holder);

  if (keeps) expect(ask).not.toThrow();
  else
    expect(ask).toThrow(
      expect.objectContaining({ code: 'admin-only', message: expect.stringMatching(/^ada is a member/) }),
    );
});
