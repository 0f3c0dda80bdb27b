import type { VNode } from 'preact';
import { Audit } from '../audit/audit.js';
import { PageHead, Tabs } from '../parts/layout.js';
import { href } from '../route.js';
import { Rules } from '../rules/rules.js';
import { Instances } from './instances.js';
import { Messages } from './messages.js';
import { RoleGrid } from './role-grid.js';
import { AgentRuns } from './runs.js';
import { Tokens } from './tokens.js';
import { Webhooks } from './webhooks.js';
import { Workers } from './workers.js';

const VIEWS = [
  { tab: 'roles', name: 'Roles', View: RoleGrid },
  { tab: 'instances', name: 'Instances', View: Instances },
  { tab: 'tokens', name: 'Tokens', View: Tokens },
  { tab: 'rules', name: 'Rules', View: Rules },
  { tab: 'runs', name: 'Runs', View: AgentRuns },
  { tab: 'workers', name: 'Workers', View: Workers },
  { tab: 'webhooks', name: 'Webhooks', View: Webhooks },
  { tab: 'messages', name: 'Messages', View: Messages },
  { tab: 'audit', name: 'Audit', View: Audit },
] as const;

export function TeamPage({ tab, query }: { tab: string; query: URLSearchParams }): VNode {
  const shown = VIEWS.find((view) => view.tab === tab) ?? VIEWS[0];
  const tabs = VIEWS.map((view) => ({ name: view.name, to: href(`team/${view.tab}`), current: view === shown }));
  return (
    <>
      <PageHead title="Team" />
      <Tabs label="Views of the team" tabs={tabs} />
      <shown.View query={query} />
    </>
  );
}
