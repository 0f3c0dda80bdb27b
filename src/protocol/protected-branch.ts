/** In a pattern, `*` stands for any text, slashes included. */
export function isProtected({ protect }: { protect: readonly string[] }, branch: string): boolean {
  return protect.some((pattern) => {
    const literals = pattern.split(/\*+/).map((part) => part.replace(/[$()+.{|}\]]/g, '\\$&'));
    return new RegExp(`^${literals.join('.*')}$`, 's').test(branch);
  });
}
