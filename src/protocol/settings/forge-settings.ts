import { z } from 'zod';
import { login, path } from '../fields.js';
import { FORGE_KINDS, PULL_REQUEST_CHOICES } from '../forge-place.js';

const NO_SECRET =
  'a URL must not hold a credential; give that with: landgate project forge NAME --forge-token-file FILE';

/** Forges also take a token in the place of the user's name, so over HTTP that is refused too. */
function holdsNoSecret(url: string): boolean {
  return !/^https?:\/\/([^/]*@|.*\?)|^\w+:\/\/[^/]*:[^/]*@/.test(url);
}

function isWellFormed(url: string): boolean {
  return !/\p{Cc}/u.test(url) && (!/^https?:/.test(url) || (URL.canParse(url) && !url.includes(' ')));
}

function urlField(pattern: RegExp, expected: string): z.ZodString {
  return path
    .regex(pattern, expected)
    .refine(isWellFormed, 'expected a well-formed URL')
    .refine(holdsNoSecret, NO_SECRET);
}

export const mirrorSettings = z.strictObject({
  url: urlField(
    /^(\/|(https?|ssh|file):\/\/[^-]|\w[\w.@-]*:(?!:|\/\/).)/,
    'expected an http(s), ssh or file URL, HOST:PATH or an absolute path',
  ).describe('The repository upstream'),
  pollSeconds: z
    .number()
    .min(1)
    .max(86_400)
    .default(60)
    .describe('How often upstream is looked at between landings, and the longest wait before a retry'),
  maxFileMiB: z
    .number()
    .positive()
    .optional()
    .describe('Work that holds a larger file is refused. Default: 100, as on GitHub; no limit for Gitea and Forgejo'),
});

export const lfsUrl = urlField(/^https?:\/\/./, 'expected an http(s) URL');

/** How to talk to the forge itself, beside pushing to it. */
export const forgeApiSettings = z.strictObject({
  kind: z.enum(FORGE_KINDS),
  url: lfsUrl.optional().describe("The repository's web address, if the mirror is not reached by it, as over SSH"),
  pullRequests: z
    .enum(PULL_REQUEST_CHOICES)
    .optional()
    .describe(
      "Whose pull requests become tasks: anyone's, which is the default; those of people and bots; or nobody's",
    ),
  bots: z
    .array(login)
    .max(100)
    .optional()
    .describe('Logins whose code may run before a review, as that of people does'),
});

export const forgeSettings = {
  mirror: mirrorSettings.optional().describe('Push the protected branches and the tags there after each landing'),
  lfsUrl: lfsUrl.optional().describe("The forge's Git LFS store, for workspaces and gates"),
  forge: forgeApiSettings.optional().describe('Follow the pull requests and checks of the mirror'),
};

/** It is kept in a file of its own in the home folder, and no operation gives it back. */
export const forgeCredential = z.strictObject({
  token: z.string().regex(/^[!-~]{1,4096}$/, 'expected a token: one word of printable ASCII'),
  username: z
    .string()
    .regex(/^[!-9;-~]{1,200}$/, 'expected a user name with no space or colon')
    .default('x-access-token'),
});

/** Like a token, it is kept in the home folder. */
export const forgeApp = z.strictObject({
  id: z.string().regex(/^[\w.]{1,100}$/, "expected the App's id or client id"),
  privateKey: z.string().max(20_000).describe('The text of its .pem file'),
});

export type ForgeApp = z.output<typeof forgeApp>;
export type MirrorSettings = z.output<typeof mirrorSettings>;
export type ForgeCredential = z.output<typeof forgeCredential>;
