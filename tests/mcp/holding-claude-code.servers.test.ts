import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli.js';
import { startClaude, startModel, type Turn } from './claude-code.js';

const landgate = (tool: string, input = {}): Turn => ({ tool: `mcp__landgate__${tool}`, input });
const stops = (count: number) => new RegExp(`(?:"hook_started"[^\\n]*"Stop"[^]*?){${count}}`);

test('Claude Code is held at no cost while its work waits, and the same session mends a later conflict', async () => {
  const cli = await startCli();
  onTestFinished(() => cli.remove());
  const checkout = await cli.addProject('app', { files: { 'a.txt': 'start\n' }, gate: 'true' });
  await cli.human.in(checkout.cwd).landgate('attach', 'app', '--as', 'coder-1');
  const file_path = join(checkout.cwd, 'a.txt');
  const rewrite = (content: string): Turn[] => [
    { tool: 'Read', input: { file_path } },
    { tool: 'Write', input: { file_path, content } },
  ];
  const first = [...rewrite('mine\n'), landgate('submit_work', { message: 'Mine' }), 'Submitted.'];
  const second = [landgate('sync_work'), ...rewrite('both\n'), landgate('submit_work'), 'Mended.'];
  const { requests, url } = await startModel([...first, ...second]);

  const claude = startClaude('Change a.txt', { cwd: checkout.cwd, home: join(cli.root, 'claude'), url });
  await claude.printed(stops(1));
  const other = await cli.as('coder');
  const workspace = other.in(await other.landgate('workspace', 'open', 'app'));
  workspace.commit({ 'a.txt': 'theirs\n' });
  await cli.land(await workspace.landgate('submit'));
  expect(requests).toHaveLength(first.length);

  await expect(cli.land('T-1/1')).rejects.toMatchObject({ code: 'merge-conflict' });
  await claude.printed(stops(2));
  expect(JSON.stringify(requests[first.length].messages.slice(-2))).toMatch(/T-1 waits on you.*merge-conflict/);
  await cli.land('T-1/2');

  const { status, stdout } = await claude.ended;
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(status).toBe(0);
  expect(events.at(-1)).toMatchObject({ type: 'result', result: 'Mended.', permission_denials: [] });
  expect(new Set(events.map(({ session_id }) => session_id)).size).toBe(1);
  expect(requests).toHaveLength(first.length + second.length);
  expect(requests[0].tools.filter(({ name }) => name.startsWith('mcp__landgate__')).length).toBeLessThanOrEqual(15);
  expect(await cli.human.call('show_task', { task: 'T-1' })).toMatchObject({ state: 'landed', authors: ['coder-1'] });
  expect(await cli.human.call('read_file', { candidate: 'T-1/2', path: 'a.txt' })).toMatchObject({ text: 'both\n' });
});
