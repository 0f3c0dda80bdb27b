import { z } from 'zod';
import { time } from '../fields.js';
import { kind, project, reason, words } from './event-kind.js';

const ofTest = { project, job: z.string().nullable(), step: z.string(), test: z.string() };
const quarantine = z.int().describe('The event that began it');

/** Quarantines of tests. */
export const testEvents = {
  'test.quarantined': kind("A person said that a test's failure alone blocks nothing.", 'PROJECT', {
    ...ofTest,
    reason: words,
    until: time,
  }),
  'test.excused': kind('A step of a gate run passed only because its failed tests were in quarantine.', 'GATE-RUN', {
    project,
    quarantines: z.array(quarantine),
  }),
  'test.lifted': kind('A person ended a quarantine before its time.', 'PROJECT', { ...ofTest, quarantine, reason }),
};
