/** The approvals that a review rule still lacks. */
export interface MissingReview {
  from: string[];
  count: number;
  only?: boolean;
  source?: string;
}

/** Who can give them, in words. */
export function whoIsWanted({ from, source }: Pick<MissingReview, 'from' | 'source'>): string {
  if (from.length === 0) return `the owners in ${source}`;
  return from.join(' or ') + (source ? ` (${source})` : '');
}
