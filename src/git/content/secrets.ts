import { TOKEN_PREFIX } from '../../protocol/ids.js';

/** Something found in a text. `text` tells whether it was there before, and is never shown or stored. */
export interface Match {
  what: string;
  index: number;
  text: string;
}

/**
 * The rules of secretlint's preset that are used, and what each finds. Those for a password in a URL are not, since
 * manuals are full of made-up ones. Nor is the one that lets a comment switch the others off.
 */
const PRESET: Record<string, string> = {
  '1password': 'a 1Password token',
  anthropic: 'an Anthropic key',
  aws: 'an AWS key',
  github: 'a GitHub token',
  linear: 'a Linear key',
  npm: 'an npm token',
  openai: 'an OpenAI key',
  sendgrid: 'a SendGrid key',
  shopify: 'a Shopify token',
  slack: 'a Slack token',
};

/** Forms that the preset lacks. Its rule for private keys misses those that are encrypted, PGP, EC or Ed25519. */
const OTHERS: Record<string, RegExp> = {
  'a private key':
    /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^]){0,400}?[\w+/]{40}(?:(?!-----)[^]){0,400}/g,
  'a Landgate token': new RegExp(`\\b(?:${Object.values(TOKEN_PREFIX).join('|')})[\\w-]{43}(?![\\w-])`, 'g'),
  'a GitLab token': /\bglpat-[\w-]{20,300}/g,
  'a Google API key': /\bAIza[\w-]{35}(?![\w-])/g,
  'a Stripe key': /\b[rs]k_live_[A-Za-z0-9]{24,247}/g,
};

/** What a rule of secretlint asks of its host. */
interface Scanner {
  meta: { id: string };
  create(
    context: { createTranslator(): (id: string) => string; report(found: Report): void },
    options: object,
  ): { file(source: { content: string; filePath: string }): void };
}

interface Report {
  message: string;
  range: [number, number];
}

/** The rules are called directly, since secretlint's own host keeps a timing of every call for the life of the process. */
async function presetMatches(content: string, filePath: string): Promise<Match[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  const matches: Match[] = [];
  for (const rule of rules as unknown as Scanner[]) {
    const what = PRESET[rule.meta.id.replace('@secretlint/secretlint-rule-', '')];
    if (!what) continue;
    const report = ({ message, range: [index, end] }: Report): void => {
      // A range may begin at the name that the secret is assigned to, and so end short of the secret's end.
      const rest = /^[\w+/=-]*/.exec(content.slice(end, end + 200))?.[0];
      if (message !== 'AWSAccountID') matches.push({ what, index, text: content.slice(index, end) + rest });
    };
    rule.create({ createTranslator: () => (id) => id, report }, { enableIDScanRule: true }).file({ content, filePath });
  }
  return matches;
}

/** The private keys and the tokens of well-known forms in a text. */
export async function secretsIn(content: string, path: string): Promise<Match[]> {
  const others = Object.entries(OTHERS).flatMap(([what, form]) =>
    [...content.matchAll(form)].map(({ index, 0: text }) => ({ what, index, text: text.replace(/\s/g, '') })),
  );
  return [...others, ...(await presetMatches(content, path))];
}

/** The text, unless it holds a secret. It is for names and messages that are copied into a flag. */
export async function withoutSecret(text: string): Promise<string> {
  const [found] = await secretsIn(text, '');
  return found ? `(left out: it holds ${found.what})` : text;
}
