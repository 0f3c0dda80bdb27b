const KEPT = 20;
const NAMED = 3;

/** The first few of what may be very many paths. */
interface SomePaths {
  paths: string[];
  count: number;
}

export function somePaths(paths: string[]): SomePaths {
  return { paths: paths.slice(0, KEPT), count: paths.length };
}

/** "a, b, c and 2 more". */
export function namePaths({ paths, count }: SomePaths): string {
  return paths.slice(0, NAMED).join(', ') + (count > NAMED ? ` and ${count - NAMED} more` : '');
}
