import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutsAround } from '../client/checkout-identity.js';
import { CLIENT_FILES } from '../client/client-files.js';
import { MORE_TOOLS } from './more-tools.js';
import type { Agent } from './profile.js';
import type { ToolSet } from './toolbox.js';

const HOOK_FILES = [CLIENT_FILES.claudeHooks, CLIENT_FILES.codexHooks];

function hasStopHook(folder: string): boolean {
  const [checkout] = checkoutsAround(folder);
  const files = checkout ? HOOK_FILES.map((file) => join(checkout.root, file)) : [];
  return files.some((file) => existsSync(file) && readFileSync(file, 'utf8').includes('pending --wait'));
}

/** Claude Code keeps only the first 2,048 characters, so the contract comes last, after the way to the whole of it. */
export function instructions(agent: Agent | undefined, set: ToolSet, folder: string): string {
  const sentences = [
    `You ${agent ? `are ${agent.instance}` : 'work'} in Landgate, which guards this repository's protected branches.`,
    set === 'core' && `Call any tool that is not in your list through ${MORE_TOOLS}.`,
    hasStopHook(folder) &&
      "You have a stop hook. While your work is in others' hands, end your turn in place of waiting with a tool: the hook brings you back if that work needs you.",
    agent
      ? `Your contract follows. If it is cut short, call list_roles with role "${agent.role}" and read all of it before you act.\n\n${agent.contract}`
      : 'The service was down when this server started. Once it answers, call whoami, then list_roles with your role, and read that contract before you act.',
  ];
  return sentences.filter(Boolean).join(' ');
}
