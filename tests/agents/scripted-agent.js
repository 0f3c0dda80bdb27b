// Plays one role as its contract says, with nothing but the MCP tools and the files of its workspace.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { startTools } from './mcp-client.js';

const { use, close } = await startTools();

async function waitFor(tool, input, isReady) {
  let answer = await use(tool, input);
  while (!isReady(answer)) answer = await use(tool, { ...input, wait: true, waitSeconds: 2 });
  return answer;
}

const landed = (task) => waitFor('show_task', { task }, ({ state }) => state !== 'open');

async function readPatch(input) {
  let text = '';
  let cursor;
  do {
    const page = await use('read_diff', { ...input, cursor });
    text += page.patch;
    cursor = page.cursor;
  } while (cursor);
  return text;
}

const ROLES = {
  coder: {
    async REQUEST({ task }) {
      writeFileSync('login.txt', 'Ask for a password.\n');
      writeFileSync('words.txt', 'too common\n'.repeat(2000));
      await use('submit_work', { task, message: (await use('show_task', { task })).title });
    },
    async 'REVIEW-RESULT'({ task }) {
      const { stage, verdicts } = await use('show_task', { task });
      if (stage !== 'changes') return;
      await landed(/T-\d+/.exec(verdicts[0].reason)[0]);
      const { conflicts } = await use('sync_work');
      console.log(`conflicts: ${conflicts}`);
      for (const path of conflicts) writeFileSync(path, readFileSync(path, 'utf8').replace(/^[<=>]{7}.*\n/gm, ''));
      mkdirSync('auth');
      writeFileSync('auth/rules.txt', `${verdicts[0].comments[0].body}\n`);
      await use('submit_work', { message: 'Refuse empty passwords' });
      console.log(`${task} is ${(await landed(task)).state}`);
    },
  },
  reviewer: {
    async 'REVIEW-REQUEST'({ task, candidate }) {
      const since = (await use('show_task', { task })).rounds.at(-2)?.candidate;
      const patch = await readPatch({ candidate, since });
      console.log(`read ${patch.match(/^\+too common$/gm)?.length ?? 0} words`);
      if (patch.includes('+Refuse an empty password.')) return use('give_verdict', { candidate, verdict: 'approve' });
      const other = (await use('list_tasks', { state: 'all' })).tasks.find((listed) => listed.task !== task);
      const comments = [{ path: 'login.txt', line: 1, body: 'Refuse an empty password.' }];
      await use('give_verdict', { candidate, verdict: 'changes', reason: `Build on ${other.task}.`, comments });
    },
  },
  'security-reviewer': {
    async 'REVIEW-REQUEST'({ candidate }) {
      await readPatch({ candidate });
      const { text } = await use('read_file', { candidate, path: 'auth/rules.txt' });
      await use('give_verdict', { candidate, verdict: 'approve', reason: text });
    },
  },
  'merge-gate': {
    async REQUEST({ task, candidate }) {
      const { project, spec_path, spec_commit } = await use('read_spec', { project: process.env.LANDGATE_PROJECT });
      const { id: decision } = await use('raise_decision', {
        action: 'git.merge.protected',
        target: task,
        domain: 'technical',
        question: `Land ${candidate}?`,
        options: ['yes', 'no'].map((key) => ({ key, label: key })),
        recommendation: 'yes',
        project,
        spec_path,
        spec_commit,
      });
      console.log(`raised ${decision}`);
      await waitFor('show_decision', { decision }, ({ state }) => state !== 'open');
      const { landing } = await use('land_work', { task, decision });
      console.log(`landed ${(await waitFor('show_landing', { landing }, ({ endedAt }) => endedAt)).commit}`);
    },
  },
  cto: {
    async REQUEST({ decision }) {
      const { verdicts, spec_commit } = await use('show_decision', { decision });
      await use('resolve_decision', { decision, choice: verdicts.length === 2 && spec_commit ? 'yes' : 'no' });
    },
  },
};

for (let ack = []; ; ) {
  const [message] = (await use('receive_messages', { ack })).messages;
  if (!message) break;
  console.log(message.class, message.body);
  await ROLES[process.env.LANDGATE_ROLE][message.class]?.(message);
  ack = [message.id];
}
await close();
