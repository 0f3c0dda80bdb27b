import { REFUSAL_CODES, type RefusalCode } from './refusal-codes.js';

/** A refusal as it travels and is stored. Further fields depend on the code. */
export interface RefusalBody {
  code: RefusalCode;
  message: string;
  next: string;
  [field: string]: unknown;
}

/** An expected "no". Anything else that is thrown is a bug. */
export class Refusal extends Error {
  readonly code: RefusalCode;
  readonly next: string;
  readonly fields: Record<string, unknown>;

  constructor(
    code: RefusalCode,
    message: string,
    { next, ...fields }: { next?: string; [field: string]: unknown } = {},
  ) {
    super(message);
    this.name = 'Refusal';
    this.code = code;
    this.next = next ?? REFUSAL_CODES[code].next;
    this.fields = fields;
  }

  static from({ code, message, ...fields }: RefusalBody): Refusal {
    return new Refusal(code, message, fields);
  }

  get status(): number {
    return REFUSAL_CODES[this.code].status;
  }

  toJSON(): RefusalBody {
    return { code: this.code, message: this.message, next: this.next, ...this.fields };
  }

  /** The two lines that a terminal shows. */
  toText(): string {
    return `landgate: ${this.code}: ${this.message}\n${this.next}`;
  }
}

export function notFound(what: string, name: string, next?: string): never {
  throw new Refusal('not-found', `There is no ${what} ${name}.`, { next });
}

/** For a `catch`: a refusal becomes a value, and a bug is thrown on. */
export function keepRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

export function orRefusal<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    return keepRefusal(error);
  }
}
