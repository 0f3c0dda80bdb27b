/** Someone's own words inside Landgate's. Nothing between these quotes is taken for a next step. */
export function quoted(words: string): string {
  return `“${words.replace(/[“”]/g, '"')}”`;
}

/** The failure lines of a gate run, to follow the sentence that says that it failed. */
export function quotedFailure(lines: unknown): string {
  return typeof lines === 'string' ? `\n${quoted(lines)}` : '';
}
