import { InvalidArgumentError, Option } from 'commander';
import type { Request } from '../protocol/client.js';
import type { UsingDecision } from './command.js';

type Comments = NonNullable<Request<'give_verdict'>['comments']>;

export interface VerdictOptions extends UsingDecision {
  reason?: string;
  comment?: Comments;
}

export function commentOption(): Option {
  const parse = (text: string, earlier: Comments = []): Comments => {
    const [, path, line, body] = /^(.+?)(?::(\d+))?: (.+)$/s.exec(text) ?? [];
    if (!path || !body) throw new InvalidArgumentError("Expected 'PATH:LINE: text' or 'PATH: text'.");
    return [...earlier, { path, line: line ? Number(line) : undefined, body }];
  };
  return new Option('--comment <text>', "'PATH:LINE: text' or 'PATH: text'; may be repeated").argParser(parse);
}
