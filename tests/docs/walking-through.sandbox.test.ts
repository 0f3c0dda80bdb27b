import { join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { stopInBackground } from '../../src/cli/up/background-service.js';
import { homeAt } from '../../src/protocol/home.js';
import { scratchFolder } from '../support/team.js';
import { Reader } from './reader.js';

/** Where a page says to give the service a second. */
const UNTIL_SERVED = 'until [ -s home/landgate.url ] || ! kill -0 $!; do sleep 0.1; done';

test('the walk-through of a person with agents works as it is written', async () => {
  const home = scratchFolder();
  onTestFinished(async () => {
    await stopInBackground(homeAt(join(home, 'solo-practice/home')));
  });

  await new Reader(home).readsAll('walk-through-solo.md');
});

test('the walk-through of a team works as it is written', async () => {
  const reader = new Reader(scratchFolder());
  reader.opens('walk-through-team.md');
  reader.takes({ 7421: `${await freePort()}` });

  await reader.readsUpTo('git init');
  await reader.does(UNTIL_SERVED);
  await reader.readsOn();
});

test('the walk-through of an operator works as it is written', async () => {
  const reader = new Reader(scratchFolder());
  reader.opens('walk-through-operator.md');
  reader.takes({ 7422: `${await freePort()}` });

  await reader.readsUpTo('git init');
  await reader.does(UNTIL_SERVED);
  await reader.readsUpTo('landgate backup');
  await reader.readsUpTo('landgate status');
  await reader.does(UNTIL_SERVED);
  await reader.readsOn();
});
