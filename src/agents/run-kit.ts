import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shipped } from '../protocol/home.js';
import type { AgentJob } from './agent-job.js';
import { clientSettings } from './client-settings.js';

/** A run's own folders. */
export interface Kit {
  /** Its contract, its MCP settings and the `landgate` command. */
  files: string;
  home: string;
}

export const LANDGATE = [process.execPath, shipped('bin', 'landgate.js')] as const;

function prompt({ instance, run }: AgentJob): string {
  return [
    `You are ${instance.name}, with the role ${instance.role.name}, and nobody is at the keyboard.`,
    'With your Landgate tools, call receive_messages and show_inbox, and do what waits on you as your contract says.',
    'Acknowledge each message once you have acted on it. Wait for the answer to a decision that you raise.',
    instance.settings.wake
      ? 'When nothing waits on you, end your turn rather than wait for more work: a new message starts you again.'
      : 'No message will start you again, so follow what you begin to its end. Then end your turn.',
    run.project && `The current folder is your workspace of ${run.project}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function write(path: string, text: string, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}

/** Fills the kit, which the program sees at `seen`, and returns the variables that tell it what it has. */
export function packKit(job: AgentJob, kit: Kit, seen: Kit, url: string, workspaces: string): Record<string, string> {
  const { instance, run, token } = job;
  const [command, ...args] = [...LANDGATE, 'mcp', '--tools', 'core'];
  // Codex gives an MCP server none of its own environment.
  const identity = { LANDGATE_URL: url, LANDGATE_TOKEN: token, LANDGATE_WORKSPACES: workspaces };
  const server = { command, args, env: identity };
  const words = LANDGATE.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  write(join(kit.files, 'bin', 'landgate'), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, 0o700);
  write(join(kit.files, 'contract.md'), instance.role.contract);
  write(join(kit.files, 'mcp.json'), JSON.stringify({ mcpServers: { landgate: server } }));
  for (const [path, text] of Object.entries(clientSettings(job, server))) write(join(kit.home, path), text);
  return {
    ...identity,
    HOME: seen.home,
    LANDGATE_RUN: run.id,
    LANDGATE_INSTANCE: instance.name,
    LANDGATE_ROLE: instance.role.name,
    LANDGATE_PROJECT: run.project ?? '',
    LANDGATE_MODEL: run.model ?? '',
    LANDGATE_TOOLS: instance.role.tools.join(','),
    LANDGATE_PROMPT: prompt(job),
    LANDGATE_CONTRACT: join(seen.files, 'contract.md'),
    LANDGATE_MCP_CONFIG: join(seen.files, 'mcp.json'),
  };
}
