import type { Graph } from './imports.js';

/** The file, and every file that it needs. */
export function neededBy(graph: Graph, file: string): Set<string> {
  const needed = new Set([file]);
  for (const next of needed) for (const imported of graph.get(next) ?? []) needed.add(imported);
  return needed;
}

/** One cycle for each import that closes one, from a file back to itself. */
export function findCycles(graph: Graph): string[][] {
  const cycles: string[][] = [];
  const done = new Set<string>();
  const visit = (file: string, path: string[]): void => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    else if (!done.has(file)) {
      for (const imported of graph.get(file) ?? []) visit(imported, [...path, file]);
      done.add(file);
    }
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}
