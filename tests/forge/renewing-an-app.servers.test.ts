import { generateKeyPairSync } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startScene } from './github-scene.js';

const MINUTE_MS = 60_000;

test("an App's token serves to its end while it cannot be renewed, and a rate limit on renewals is kept", async () => {
  const { github, team, sync } = await startScene();
  const { publicKey: key, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  github.state.app = { id: 7, key, permissions: {}, tokenMs: 60 * MINUTE_MS };
  const app = { id: '7', privateKey: String(privateKey.export({ type: 'pkcs1', format: 'pem' })) };
  await team.human.set_forge({ project: 'app', app });
  await sync();
  let limited = 0;
  github.hooks.trouble = (request) =>
    request.includes('installation') && ++limited ? { status: 429, headers: { 'retry-after': '2400' } } : undefined;
  const start = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  const syncAt = (minutes: number) => {
    vi.useFakeTimers({ toFake: ['Date'], now: start + minutes * MINUTE_MS, shouldAdvanceTime: true });
    return sync();
  };

  expect(await syncAt(35)).toMatchObject({ failure: null, forge: { failure: null } });
  expect((await syncAt(65)).failure).toContain('asks for a rest');
  expect(limited).toBe(1);

  github.hooks.trouble = () => undefined;
  expect(await syncAt(80)).toMatchObject({ failure: null });
});
