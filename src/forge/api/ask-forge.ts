import type { z } from 'zod';
import type { ForgePlace } from '../../protocol/forge-place.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { within } from '../../protocol/within.js';

const ANSWER_MS = 30_000;
const SAID_LENGTH = 300;
/** GitHub asks for this much where it names no time. */
const USUAL_REST_MS = 60_000;
const LONGEST_REST_MS = 3_660_000;

type Headers = Record<string, string | number | undefined>;

/** The forge did not do what it was asked. With no `forgeStatus`, it gave no answer that could be used. */
export class ForgeRefusal extends Refusal {
  constructor(
    message: string,
    readonly forgeStatus?: number,
    /** Of a rate limit: when to ask again. */
    readonly retryAt?: number,
  ) {
    super('upstream-failed', message);
  }

  /** Whether any other request would fail too. */
  get isOutage(): boolean {
    return !!this.retryAt || !this.forgeStatus || this.forgeStatus === 401 || this.forgeStatus >= 500;
  }
}

export interface Question<Answer> {
  /** As in `GET /repos/{owner}/{repo}`. What `fields` has beside the route's own goes in the query or the body. */
  route: string;
  fields?: Record<string, unknown>;
  answer: z.ZodType<Answer>;
}

export interface Answered<Answer> {
  data: Answer;
  headers: Headers;
}

/** The reset is measured against the forge's own clock. */
function restAskedBy(status: number, headers: Headers, said: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(String(headers.date)) || Date.now());
  const named =
    Number(headers['retry-after']) * 1000 || (headers['x-ratelimit-remaining'] === '0' && untilReset + 1000);
  if (named) return Math.min(Math.max(named, 1000), LONGEST_REST_MS);
  return status === 429 || /rate limit/i.test(said) ? USUAL_REST_MS : undefined;
}

function refusalOf({ api }: ForgePlace, route: string, token: string, error: unknown): ForgeRefusal {
  const { name, message, response } = error as Error & { response?: { status: number; headers: Headers } };
  const said = oneLine(message.replaceAll(token, '***')).slice(0, SAID_LENGTH);
  if (!response) return new ForgeRefusal(`${api} did not answer${name === 'AbortError' ? ' in time.' : `: ${said}`}`);
  const { status, headers } = response;
  const rest = restAskedBy(status, headers, said);
  if (!rest) return new ForgeRefusal(`${api} answered ${route} with ${status}: ${said}`, status);
  const retryAt = Date.now() + rest;
  return new ForgeRefusal(`${api} asks for a rest until ${new Date(retryAt).toISOString()}: ${said}`, status, retryAt);
}

/** One request, sent once: a write that is repeated blindly could post twice. */
export async function askForge<Answer>(
  place: ForgePlace,
  token: string,
  { route, fields, answer }: Question<Answer>,
  stop: AbortSignal,
): Promise<Answered<Answer>> {
  const { request } = await import('@octokit/request');
  const { api, owner, repo, kind } = place;
  const { data, headers } = await within(ANSWER_MS, stop, (signal) =>
    request(route, {
      ...(route.includes('{repo}') && { owner, repo }),
      ...fields,
      baseUrl: api,
      headers: {
        authorization: `Bearer ${token}`,
        'user-agent': 'landgate',
        ...(kind === 'github' && { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' }),
      },
      request: { signal },
    }),
  ).catch((error: unknown) => {
    stop.throwIfAborted();
    throw refusalOf(place, route, token, error);
  });
  const parsed = answer.safeParse(data);
  if (parsed.success) return { data: parsed.data, headers };
  throw new ForgeRefusal(`${api} did not answer ${route} as ${kind} does. Check the forge's kind and address.`);
}
