import { Refusal } from '../../protocol/refusal.js';
import { quoted } from '../messages/quoted.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { IN_FORCE } from '../gates/lapsed-greens.js';
import type { TestPlace } from './test-reports.js';

const NAMED_MATCHES = 5;

export interface Test extends TestPlace {
  /** Null once no kept report holds it, while its quarantine goes on. */
  id: number | null;
  name: string;
}

/** A table of every `Test`. It takes the time. */
export const KNOWN_TESTS = `(SELECT id, project, job, step, name FROM tests
  UNION ALL SELECT NULL, project, job, step, test FROM quarantines AS held WHERE ${IN_FORCE} AND NOT EXISTS (
    SELECT 1 FROM tests WHERE (project, job, step, name) = (held.project, held.job, held.step, held.test)))`;

interface TestQuery {
  project: string;
  test: string;
  job?: string;
  step?: string;
}

function listed(tests: Test[]): string {
  const named = tests
    .slice(0, NAMED_MATCHES)
    .map(({ name, job, step }) => `${quoted(name)} (${job && `job ${job}, `}step ${step})`);
  return `${named.join(', ')}${tests.length > NAMED_MATCHES ? ' and more' : ''}`;
}

/** The one test that has this name, or else whose name ends in it. */
export function findTest(broker: Broker, { project, test, job, step }: TestQuery): Test {
  projectNamed(broker, project);
  const sql = `SELECT * FROM ${KNOWN_TESTS} WHERE project = ? AND job = coalesce(?, job) AND step = coalesce(?, step)
    AND instr(lower(name), lower(?)) ORDER BY name, job, step`;
  const alike = broker.all<Test>(sql, now(), project, job, step, test);
  const exact = alike.filter(({ name }) => name === test);
  const found = exact.length > 0 ? exact : alike.filter(({ name }) => name.endsWith(` > ${test}`));
  if (found.length > 1) {
    throw new Refusal('invalid-request', `Several tests of ${project} are called ${quoted(test)}: ${listed(found)}.`, {
      next: 'Give its whole name, its job or its step.',
    });
  }
  if (found[0]) return found[0];
  const similar = alike.length > 0 ? ` There is ${listed(alike)}.` : '';
  throw new Refusal('not-found', `No report of ${project} has a test called ${quoted(test)}.${similar}`, {
    next: `See: landgate test list ${project}`,
  });
}
