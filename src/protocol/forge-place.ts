export const FORGE_KINDS = ['github', 'gitea', 'forgejo'] as const;
export const PULL_REQUEST_CHOICES = ['all', 'known', 'none'] as const;

type ForgeKind = (typeof FORGE_KINDS)[number];

/** One repository at a forge. */
export interface ForgePlace {
  kind: ForgeKind;
  /** Its web address. */
  url: string;
  /** The forge's address as it is written, which is how git looks for a credential. */
  origin: string;
  /** What follows the @ in its accounts. */
  host: string;
  api: string;
  owner: string;
  repo: string;
}

interface Settings {
  mirror?: { url: string; maxFileMiB?: number };
  forge?: { kind: ForgeKind; url?: string };
}

/** A Gitea may lie under a path of its server. */
const REPOSITORY = /^((https?:\/\/[^/]+)(?:\/[^?#]+)?)\/([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;
/** GitHub's own sites have the API under another name. A server of one's own has it under a path. */
const HOSTED = /^(?:www\.)?(github\.com|[\w-]+\.ghe\.com)$/;

/** Undefined if the project has no forge, or no address of the form https://HOST/OWNER/NAME for it. */
export function forgePlaceOf({ mirror, forge }: Settings): ForgePlace | undefined {
  const [, site, origin, owner, repo] = REPOSITORY.exec(forge?.url ?? mirror?.url ?? '') ?? [];
  if (!forge || !mirror || !site || !origin || !owner || !repo) return undefined;
  const { kind } = forge;
  const written = new URL(origin).host;
  const hosted = kind === 'github' ? HOSTED.exec(written)?.[1] : undefined;
  const api = hosted ? `https://api.${hosted}` : `${site}/api/${kind === 'github' ? 'v3' : 'v1'}`;
  return { kind, url: `${site}/${owner}/${repo}`, origin, host: hosted ?? written, api, owner, repo };
}

export function accountAt({ host }: ForgePlace, login: string): string {
  return `${login.toLowerCase()}@${host}`;
}

export function pullRequestUrl({ kind, url }: ForgePlace, number: number): string {
  return `${url}/${kind === 'github' ? 'pull' : 'pulls'}/${number}`;
}

/** An address does not show whether a server is GitHub's, so its limit holds unless the forge is known to have none. */
export function largestFileMiB({ mirror, forge }: Settings): number | undefined {
  return mirror && (mirror.maxFileMiB ?? ((forge?.kind ?? 'github') === 'github' ? 100 : undefined));
}
