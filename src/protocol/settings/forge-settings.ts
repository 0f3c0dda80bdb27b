import { z } from 'zod';
import { path } from '../fields.js';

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
});

export const lfsUrl = urlField(/^https?:\/\/./, 'expected an http(s) URL');

export const forgeSettings = {
  mirror: mirrorSettings.optional().describe('Push the protected branches and the tags there after each landing'),
  lfsUrl: lfsUrl.optional().describe("The forge's Git LFS store, for workspaces and gates"),
};

/** It is kept in a file of its own in the home folder, and no operation gives it back. */
export const forgeCredential = z.strictObject({
  token: z.string().regex(/^[!-~]{1,4096}$/, 'expected a token: one word of printable ASCII'),
  username: z
    .string()
    .regex(/^[!-9;-~]{1,200}$/, 'expected a user name with no space or colon')
    .default('x-access-token'),
});

export type MirrorSettings = z.output<typeof mirrorSettings>;
export type ForgeCredential = z.output<typeof forgeCredential>;
