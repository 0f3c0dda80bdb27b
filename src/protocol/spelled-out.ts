import { printable } from './plain-text.js';

const INVISIBLE = /\p{Default_Ignorable_Code_Point}+/gu;

/** Emoji and many scripts need a joiner, or one choice of form, after a character that is not ASCII. */
const SHAPING = /^[\ufe0e\ufe0f]?[\u200c\u200d]?$/;

/** Printable text in which the characters that take no room show too: a line that gains one would look unchanged. */
export function spelledOut(text: string): string {
  return printable(text).replace(INVISIBLE, (run, at: number, whole: string) =>
    SHAPING.test(run) && whole.charCodeAt(at - 1) > 0x7f
      ? run
      : Array.from(run, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join(''),
  );
}
