import { expect, test } from 'vitest';
import { gateRig } from './gate-rig.js';

const FILES = {
  '.gitattributes': '*.bat eol=crlf\n',
  'api/run.sh': '#!/bin/sh\necho ran\n',
  'api/a.bat': 'a\r\n',
  'api/README.md': 'left out',
  'api/docs/only.md': 'left out',
  'api/up': { link: '../web/page' },
  'web/page': 'page',
};

const api = { job: { name: 'api', inputs: ['api', '!**/*.md'] } };

/** What holds for a job and for the limits of a step, with and without the sandbox. */
export function jobStories(sandbox: 'bwrap' | 'none') {
  test('a job has its inputs as a checkout would, and no other file, no git and no name of a commit', async () => {
    const rig = gateRig(sandbox, FILES);
    const script = [
      'echo $(find . | sort)',
      'api/run.sh; wc -c < api/a.bat; test -e api/up || echo dangles',
      'git rev-parse HEAD 2>&1 | cut -c1-27',
      'ls /landgate/objects >/dev/null 2>&1 || echo no objects',
      'echo $(env | grep -oE "^LANDGATE_(JOB=.*|BASE|COMMIT|TASK)")',
    ];
    // As where the home folder lies in someone's repository of dot files.
    rig.git('--git-dir', `${rig.folder}/.git`, 'init', '--quiet');

    expect((await rig.run({ run: script.join('\n'), env: { LC_ALL: 'C' } }, api)).printed).toEqual([
      '. ./.gitattributes ./api ./api/a.bat ./api/run.sh ./api/up',
      'ran',
      '3',
      'dangles',
      'fatal: not a git repository',
      'no objects',
      'LANDGATE_JOB=api',
    ]);
  });

  test('a step is stopped when its processes together go over a limit, and runs to its end within it', async () => {
    const rig = gateRig(sandbox);
    const hold = 'head -c 12000000 /dev/zero | tr "\\0" x; sleep 60';
    const limits = { memoryMegabytes: 20, processes: 12 };

    const [memory, processes, within] = await Promise.all([
      rig.run({ run: `for i in 1 2; do (${hold}) | tail -n 1 & done; wait`, limits }),
      rig.run({ run: 'for i in $(seq 12); do sleep 60 & done; wait', limits }),
      rig.run({ run: 'sleep 0.4 & sleep 0.4 & wait', limits: { ...limits, processes: 3 } }),
    ]);

    expect(memory).toMatchObject({ state: 'red', logTail: expect.stringMatching(/stopped: it used \d+ MB of memory/) });
    expect(processes).toMatchObject({ state: 'red', logTail: expect.stringContaining('more than 12 processes') });
    expect(within.state).toBe('green');
  });
}
