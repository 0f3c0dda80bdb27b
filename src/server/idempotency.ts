import type { Broker } from '../broker/store/broker.js';
import { type Answer, keptAnswer, type KeyedRequest, keepAnswer } from '../broker/store/idempotent-answers.js';

/** Gives a repeated Idempotency-Key its first answer, also while that is still being worked out. */
export class Idempotency {
  readonly #broker: Broker;
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(broker: Broker) {
    this.#broker = broker;
  }

  /** An answer that `isFinal` denies, such as that of a wait which was cut short, is not kept. */
  async answer(request: KeyedRequest, perform: () => Promise<Answer>, isFinal: () => boolean): Promise<Answer> {
    while (this.#underWay.has(request.id)) await this.#underWay.get(request.id);
    const first = keptAnswer(this.#broker, request);
    if (first) return first;
    const answering = perform()
      .then((answer) => {
        if (isFinal()) keepAnswer(this.#broker, request, answer);
        return answer;
      })
      .finally(() => this.#underWay.delete(request.id));
    this.#underWay.set(
      request.id,
      answering.catch(() => {}),
    );
    return answering;
  }
}
