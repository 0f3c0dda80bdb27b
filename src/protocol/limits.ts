const MIB = 1024 * 1024;

/** Input past one of these is refused. */
export const LIMITS = {
  requestBytes: MIB,
  forgeWebhookBytes: 25 * MIB,
  pushBytes: 2048 * MIB,
  packetFileBytes: 256 * MIB,
  refsPerPush: 5000,
  branchNameLength: 240,
  pathLength: 4096,
  fileNameBytes: 255,
  committedPathBytes: 4000,
  linkTargetBytes: 4095,
  rebasedCommits: 500,
  unionFileBytes: 16 * MIB,
  codeOwnersBytes: 3 * MIB,
  titleLength: 1000,
  textLength: 65_536,
  commentsPerVerdict: 500,
  codersPerAttachKey: 200,
  waitersPerInstance: 256,
  failedLoginsPerMinute: 600,
  refusedLandingsPerCandidatePerHour: 60,
} as const;

/** How many of one caller's refusals get an event of their own. Alike ones share their code, operation and subject. */
export const REFUSAL_EVENTS = { perHour: 1000, alikePerHour: 100 } as const;

/** Output past one of these is cut, and says so. */
export const CUTS = { squashMessageBytes: 64 * 1024, listedPaths: 100, listedPathBytes: 512 } as const;

/** How long the service waits, in seconds. */
export const DEADLINES = {
  gitCommand: 120,
  gitBulkCommand: 3600,
  repositoryLock: 60,
  idleTransfer: 120,
  regenerateAtSubmit: 45,
  awaitingChecks: 7200,
} as const;
