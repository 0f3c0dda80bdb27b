import type { AgentRun } from '../broker/agents/agent-runs.js';
import type { Business, Instance } from '../broker/settings/business.js';
import type { Home } from '../protocol/home.js';
import type { LaunchSettings } from '../protocol/settings/launch-settings.js';

/** All that a run's program is started from, as it stood at the launch. */
export interface AgentJob {
  home: Home;
  business: Business;
  launch: LaunchSettings;
  run: AgentRun;
  instance: Instance;
  token: string;
  /** Where the service is, on the host's network. */
  url: string;
}
