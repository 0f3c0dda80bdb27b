import { parseArgs } from 'node:util';
import { LANDGATE, type LocalService, startLocalService } from '../local-service.js';
import { gatherTeam } from '../team.js';
import { stageBusyDay } from './busy-day.js';
import { playStory } from './story.js';
import { styled } from './terminal.js';

async function invite({ url, person }: LocalService): Promise<void> {
  const link = await person.call('create_console_link', {});
  console.log(`
${styled('bold', 'The service is still running, with work in every state. Open its console, within five minutes:')}

  ${link.url}

Or be its person in another terminal:

  export LANDGATE_URL=${url} LANDGATE_TOKEN=${person.token}
  alias landgate='"${LANDGATE}"'
  landgate inbox
  landgate console

Ctrl-C stops the service and removes its files.`);
}

const { values } = parseArgs({ options: { keep: { type: 'boolean' } } });

const service = await startLocalService('demo');
try {
  console.log(`A real Landgate service is running at ${service.url}, on a temporary home folder.`);
  const team = await gatherTeam(service);
  const coder = await playStory(service, team);
  console.log(`
${styled('bold', 'Every step went as told:')}
  1-9  Only the exact change that was approved reached main, once, and after its tests had passed.
  10   A rule landed a small change, which nobody read.
  11   A weakened test was flagged, and the same rule left that change for someone to read.
  12   A change to the docs landed while the slow job of the change ahead was still running.
`);
  if (values.keep) {
    console.log('Staging more work to look at…');
    await stageBusyDay(service, team, coder);
    await invite(service);
  } else {
    console.log('To look around a running service: npm run demo -- --keep');
    await service.stop();
  }
} catch (error) {
  console.error(`\nThe demo failed: ${(error as Error).message}`);
  process.exitCode = 1;
  await service.stop();
}
