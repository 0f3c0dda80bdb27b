import { COMMAND_GROUPS, type CommandGroup } from './command-groups.js';

/** `completion` stands apart, because it loads all the others. */
export const ALL_GROUPS: CommandGroup[] = [
  ...COMMAND_GROUPS,
  { heading: 'Set up', commands: ['completion'], load: () => import('./commands/completion.js') },
];
