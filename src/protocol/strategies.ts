export const STRATEGIES = ['merge', 'squash', 'rebase'] as const;
