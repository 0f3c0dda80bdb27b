import type { Request } from '../../src/protocol/client.js';

/** The gate fails where a file's name starts with this. */
export const POISON = 'poison';
export const RULE = 'docs';

/** The merge rule makes `INDEX` of the files in `LISTED`, one after another. */
export const INDEX = 'code/index';
export const LISTED = 'code/listed/';

export const FIRST_FILES = { [INDEX]: 'Start\n', 'api/start': 'Start\n', 'docs/start': 'Start\n' };

const testOf = (folder: string): string => `set -- ${folder}/${POISON}*; test ! -e "$1"`;

/** The plain step tests `code`, and a job each `api` and `docs`. The job of `api` is slow, so that the others pass it. */
export const SETTINGS = {
  gate: {
    steps: [{ name: 'code', run: testOf('code'), paths: ['code'] }],
    jobs: [
      { name: 'api', inputs: ['api'], steps: [{ name: 'test', run: `sleep 0.25; ${testOf('api')}` }] },
      { name: 'docs', inputs: ['docs'], steps: [{ name: 'test', run: testOf('docs') }] },
    ],
    sandbox: 'none',
    batch: 4,
    slots: 3,
  },
  autoLand: [{ name: RULE, paths: ['docs'] }],
  merges: [{ paths: [INDEX], with: 'regenerate', run: `cat ${LISTED}* > ${INDEX}` }],
} satisfies Partial<Request<'add_project'>>;
