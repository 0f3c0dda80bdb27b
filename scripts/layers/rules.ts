import { posix } from 'node:path';
import ts from 'typescript';
import { type Import, importAt } from './imports.js';

/** The folders of src/. A folder imports only from lower layers. */
const LAYERS: Record<string, number> = {
  protocol: 0,
  git: 1,
  sandbox: 1,
  client: 2,
  broker: 2,
  gate: 2,
  'git-socket': 3,
  forge: 4,
  upkeep: 4,
  runners: 5,
  agents: 5,
  server: 6,
};

/** They start on every command, so they load anything else only when they need it. */
const CLIENTS = ['cli', 'mcp', 'console'];
const LIGHT = ['protocol', 'git', 'sandbox', 'client'];

export interface Violation {
  line: number;
  problem: string;
}

function importProblem(file: string, folder: string, { specifier, dynamic }: Import): string | undefined {
  if (specifier === 'simple-git' && folder !== 'client')
    return "only src/git may start git, and src/client a user's own, by simple-git";
  if (!specifier.startsWith('.')) return undefined;
  const [root, target = ''] = posix.join(posix.dirname(file), specifier).split('/');
  if (root !== 'src') return `${specifier} lies outside src/`;
  if (target === folder) return undefined;
  const targetLayer = LAYERS[target] ?? Number.POSITIVE_INFINITY;
  const layer = LAYERS[folder];
  if (layer !== undefined) {
    return targetLayer < layer ? undefined : `src/${folder} may not import src/${target}, which is not a lower layer`;
  }
  if (folder === 'console' && !LIGHT.includes(target)) {
    return `src/console runs in a browser, and may not load src/${target}`;
  }
  return dynamic || LIGHT.includes(target)
    ? undefined
    : `src/${folder} is a client, and may load src/${target} only by dynamic import`;
}

/** A call such as `execSync('git …')`, or `run('git', …)` in a file that can start processes. */
function startsGit(node: ts.Node, source: ts.SourceFile): boolean {
  if (!ts.isCallExpression(node) || !source.text.includes('child_process')) return false;
  const command = node.arguments[0]?.getText(source) ?? '';
  const spawns = /(^|\.)(spawn|exec)\w*$/.test(node.expression.getText(source));
  return (spawns ? /^['"`](\S*\/)?git\b/ : /^['"`]git['"`]$/).test(command);
}

/** What one source file does against the layering. `file` is a path such as `src/broker/tasks/tasks.ts`. */
export function findViolations(file: string, text: string): Violation[] {
  const folder = file.split('/')[1] ?? '';
  if (!(folder in LAYERS) && !CLIENTS.includes(folder)) {
    return [{ line: 1, problem: `src/${folder} has no layer; give it one in scripts/layers/rules.ts` }];
  }
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const violations: Violation[] = [];
  const problemAt = (node: ts.Node): string | undefined => {
    const imported = importAt(node);
    if (imported) return importProblem(file, folder, imported);
    return folder !== 'git' && startsGit(node, source) ? 'only src/git may start git' : undefined;
  };
  const visit = (node: ts.Node): void => {
    const problem = problemAt(node);
    if (problem)
      violations.push({ line: source.getLineAndCharacterOfPosition(node.getStart(source)).line + 1, problem });
    ts.forEachChild(node, visit);
  };
  visit(source);
  return violations;
}
