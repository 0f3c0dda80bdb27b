import { expect, test } from 'vitest';
import { projectSettings } from '../../src/protocol/settings/project-settings.js';
import { usageProblem } from '../../src/sandbox/usage.js';
import { checkLimits } from '../../src/upkeep/health/health.js';
import { scratchFolder } from '../support/team.js';

test("doctor says of each gate with limits whether this machine can enforce them, a branch's gate included", () => {
  const limits = { processes: 100 };
  const given = {
    free: { gate: { steps: [] } },
    confined: { gate: { steps: [] }, branches: { main: { gate: { limits } } } },
    open: { gate: { steps: [], sandbox: 'none', limits } },
  };
  const projects = new Map(Object.entries(given).map(([name, settings]) => [name, projectSettings.parse(settings)]));
  const cannot = { state: 'warning', detail: expect.stringContaining('cannot enforce') };

  expect(checkLimits({ projects })).toMatchObject([
    { name: 'confined: limits', state: 'ok' },
    { name: 'open: limits', state: 'warning', detail: expect.stringContaining('With no sandbox') },
  ]);
  expect(checkLimits({ projects }, usageProblem(scratchFolder()))).toMatchObject([cannot, cannot]);
});
