import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import type { Call, Connection } from '../protocol/client.js';
import type { OperationGroup } from '../protocol/operations/operation.js';
import { operations } from '../protocol/operations/operations.js';
import { notFound } from '../protocol/refusal.js';
import { CheckoutTools } from './checkout-tools.js';
import { coreTools } from './core-tools.js';
import { Hints } from './hints.js';
import { LongAnswers } from './long-answers.js';
import { MORE_TOOLS, moreTools } from './more-tools.js';
import { offer } from './offers.js';
import { operationTool } from './operation-tool.js';
import { ANY_AGENT, type Profile, shippedCoder } from './profile.js';
import { type Fields, listed, listedBriefly, type Tool } from './tool.js';

export type ToolSet = 'all' | 'core';

/** One caller's tools: which are listed, which answer, and how their answers are worded. */
export class Toolbox {
  readonly #set: ToolSet;
  readonly #checkoutTools: CheckoutTools;
  readonly #longAnswers = new LongAnswers();
  readonly #operations: Tool[];
  #offered: Tool[] = [];
  #listed: Tool[] = [];

  constructor(call: Call, connection: Connection, folder: string, set: ToolSet) {
    this.#set = set;
    this.#checkoutTools = new CheckoutTools(call, connection, folder);
    this.#operations = Object.entries(operations as OperationGroup).map(([name, operation]) =>
      operationTool(call, name, operation),
    );
  }

  /** Chooses the tools for a caller, or with none for one that is not known yet. */
  suit(profile: Profile | undefined): void {
    const known = profile ?? ANY_AGENT;
    const granted = this.#operations.flatMap((tool) => {
      const description = offer(tool.name, (operations as OperationGroup)[tool.name]!, known);
      return description === undefined ? [] : [{ ...tool, description }];
    });
    this.#offered = [...this.#checkoutTools.offered(known, known.tools), this.#longAnswers.readMore, ...granted];
    const more = moreTools(
      () => this.#offered.filter(({ name }) => this.#isUnlisted(name)),
      (name) => this.#named(name, []),
    );
    this.#listed =
      this.#set === 'core' ? coreTools(profile ?? shippedCoder(), [more, ...this.#offered]) : this.#offered;
  }

  list(): ListedTool[] {
    return this.#listed.map(this.#set === 'core' ? listedBriefly : listed);
  }

  run(name: string, input: Fields, signal: AbortSignal): Promise<object> {
    return this.#named(name, this.#listed).run(input, signal);
  }

  /** An answer as the caller gets it: with tools in its hints, and no longer than a client takes. */
  present(answer: object): Fields {
    const remark = (name: string): string => (this.#isUnlisted(name) ? ` through ${MORE_TOOLS}` : '');
    const hints = new Hints([...this.#offered, ...this.#operations], remark);
    return this.#longAnswers.fit(hints.inAnswer(answer) as object);
  }

  #isUnlisted(name: string): boolean {
    const holds = (tools: Tool[]): boolean => tools.some((tool) => tool.name === name);
    return holds(this.#offered) && !holds(this.#listed);
  }

  /** An operation that was not offered still goes to the service, which alone refuses it and records that. */
  #named(name: string, first: Tool[]): Tool {
    const tool = [...first, ...this.#offered, ...this.#operations].find((one) => one.name === name);
    return tool ?? notFound('tool', name, this.#set === 'core' ? `List them with ${MORE_TOOLS}.` : 'List your tools.');
  }
}
