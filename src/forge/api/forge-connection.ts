import { setTimeout as sleep } from 'node:timers/promises';
import { credentialFileOf, tokenFor } from '../../git/forge/credential-file.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import type { ForgePlace } from '../../protocol/forge-place.js';
import { forgetAppToken, renewAppToken } from './app-token.js';
import { type Answered, askForge, ForgeRefusal, type Question } from './ask-forge.js';

/** GitHub asks for a second between writes. */
const WRITE_GAP_MS = 1000;
const MOST_PAGES = 200;

export class TooManyPages extends ForgeRefusal {}

/** What all of a project's requests share. */
interface Pace {
  nextWriteAt: number;
  /** The rate limit that this token has met. */
  limited?: { token: string; refusal: ForgeRefusal };
}

const paces = new WeakMap<Repository, Pace>();

/** Asks a project's forge, with the project's credential and within the forge's limits. */
export class ForgeConnection {
  readonly #pace: Pace;

  constructor(
    readonly repository: Repository,
    readonly place: ForgePlace,
    readonly signal: AbortSignal,
  ) {
    this.#pace = paces.get(repository) ?? { nextWriteAt: 0 };
    paces.set(repository, this.#pace);
  }

  async ask<Answer>(question: Question<Answer>): Promise<Answered<Answer>> {
    if (this.place.kind === 'github' && !question.route.startsWith('GET ')) await this.#awaitTurnToWrite();
    const token = await this.#token();
    const { limited } = this.#pace;
    if (limited?.token === token && Date.now() < Number(limited.refusal.retryAt)) throw limited.refusal;
    try {
      return await askForge(this.place, token, question, this.signal);
    } catch (error) {
      if (error instanceof ForgeRefusal && error.retryAt) this.#pace.limited = { token, refusal: error };
      if (error instanceof ForgeRefusal && error.forgeStatus === 401) forgetAppToken(this.repository);
      throw error;
    }
  }

  /** Undefined where the forge says that there is no such thing. */
  async find<Answer>(question: Question<Answer>): Promise<Answer | undefined> {
    try {
      return (await this.ask(question)).data;
    } catch (error) {
      if (error instanceof ForgeRefusal && [404, 410].includes(Number(error.forgeStatus))) return undefined;
      throw error;
    }
  }

  /**
   * The items of each page in turn. GitHub links to the next page, and only the query is taken from that link, so the
   * credential goes to no other address. Gitea links for some lists and not for others, so it is asked until one is empty.
   */
  async *each<Item>(question: Question<Item[]>, mostPages = MOST_PAGES): AsyncGenerator<Item> {
    const linked = this.place.kind === 'github';
    let query: Record<string, unknown> | undefined = linked ? { per_page: 100 } : { limit: 50, page: 1 };
    for (let page = 1; query && page <= mostPages; page++) {
      const { data, headers }: Answered<Item[]> = await this.ask({
        ...question,
        fields: { ...question.fields, ...query },
      });
      yield* data;
      const link: string | undefined = /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(String(headers.link))?.[1];
      if (linked) query = link === undefined ? undefined : Object.fromEntries(new URLSearchParams(link));
      else query = data.length > 0 ? { ...query, page: page + 1 } : undefined;
    }
    if (query) throw new TooManyPages(`${question.route} has over ${mostPages} pages.`, 200);
  }

  async all<Item>(question: Question<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this.each(question)) items.push(item);
    return items;
  }

  async #token(): Promise<string> {
    const { broker, project } = this.repository;
    await renewAppToken(this.repository, this.signal);
    const token = tokenFor(credentialFileOf(broker.home, project), this.place.origin);
    if (token) return token;
    const mend = `landgate project forge ${project} --forge-token-file FILE`;
    throw new ForgeRefusal(`No token is kept for ${this.place.origin}. A person gives one: ${mend}`);
  }

  async #awaitTurnToWrite(): Promise<void> {
    const wait = Math.max(0, this.#pace.nextWriteAt - performance.now());
    this.#pace.nextWriteAt = performance.now() + wait + WRITE_GAP_MS;
    await sleep(wait, undefined, { signal: this.signal });
  }
}
