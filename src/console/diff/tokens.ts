import { diffWordsWithSpace } from 'diff';
import { type DiffLine, pairLines } from './blocks.js';

export interface Token {
  text: string;
  /** The highlighter's classes. */
  scope?: string;
  /** Part of the words in which this line differs from its counterpart. */
  changed?: boolean;
}

export type Highlight = (path: string, lines: string[]) => Token[][] | undefined;

/** Longer lines are generated code, on which both the highlighter and the word diff are slow. */
const LONGEST_LINE = 500;

function changedMasks(before: string, after: string): [boolean[], boolean[]] | undefined {
  if (before.length > LONGEST_LINE || after.length > LONGEST_LINE) return undefined;
  const parts = diffWordsWithSpace(before, after, { maxEditLength: 30 }) ?? [];
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared * 2 < Math.min(before.trim().length, after.trim().length) || shared === 0) return undefined;
  const mask = (without: 'added' | 'removed'): boolean[] =>
    parts.flatMap((part) => (part[without] ? [] : Array(part.value.length).fill(part.added || part.removed)));
  return [mask('added'), mask('removed')];
}

function applyMask(tokens: Token[], mask: boolean[]): Token[] {
  const pieces: Token[] = [];
  let at = 0;
  for (const { text, scope } of tokens) {
    for (let start = 0, end = 1; end <= text.length; end++) {
      if (end < text.length && mask[at + end] === mask[at + start]) continue;
      pieces.push({ text: text.slice(start, end), scope, changed: mask[at + start] });
      start = end;
    }
    at += text.length;
  }
  return pieces;
}

/** Syntax colours and changed words for each line. Each side is highlighted as one text, for comments that span lines. */
export function tokenize(path: string, lines: DiffLine[], highlight?: Highlight): Map<DiffLine, Token[]> {
  const tokens = new Map<DiffLine, Token[]>();
  for (const other of ['added', 'removed']) {
    const side = lines.filter((line) => line.kind !== other);
    const texts = side.map((line) => (line.text.length > LONGEST_LINE ? '' : line.text));
    const coloured = highlight?.(path, texts);
    side.forEach((line, index) => {
      tokens.set(line, (texts[index] && coloured?.[index]) || [{ text: line.text }]);
    });
  }
  for (const [left, right] of pairLines(lines)) {
    const masks = left && right && left !== right && changedMasks(left.text, right.text);
    if (!masks) continue;
    tokens.set(left, applyMask(tokens.get(left) ?? [], masks[0]));
    tokens.set(right, applyMask(tokens.get(right) ?? [], masks[1]));
  }
  return tokens;
}
