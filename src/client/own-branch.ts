/** Where work on a protected branch or a detached HEAD is pushed. The name is steady, so that rounds add up. */
export function ownBranch(instance: string, checkedOut: string | undefined): string {
  return `${instance}/${checkedOut ?? 'detached'}`;
}
