import { posix } from 'node:path';
import ts from 'typescript';

export interface Import {
  specifier: string;
  dynamic: boolean;
  /** It brings only types, and so no code. */
  typeOnly: boolean;
}

export function importAt(node: ts.Node): Import | undefined {
  const named = (name: ts.Node | undefined, dynamic: boolean, typeOnly: boolean): Import | undefined =>
    name && ts.isStringLiteralLike(name) ? { specifier: name.text, dynamic, typeOnly } : undefined;
  if (ts.isImportDeclaration(node))
    return named(node.moduleSpecifier, false, node.importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword);
  if (ts.isExportDeclaration(node)) return named(node.moduleSpecifier, false, node.isTypeOnly);
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return named(node.argument.literal, true, true);
  if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) {
    return named(node.arguments[0], true, false);
  }
  return undefined;
}

/** For each source file, the source files that it imports. */
export type Graph = Map<string, string[]>;

/** `all` has every import, and `code` leaves out those of types alone. `sources` holds each file's text by its path. */
export function importGraphs(sources: Map<string, string>): { all: Graph; code: Graph } {
  const graphs = { all: new Map<string, string[]>(), code: new Map<string, string[]>() };
  for (const [file, text] of sources) {
    const imports: Import[] = [];
    const visit = (node: ts.Node): void => {
      const found = importAt(node);
      if (found?.specifier.startsWith('.')) imports.push(found);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
    const fileOf = ({ specifier }: Import): string[] => {
      const stem = posix.join(posix.dirname(file), specifier).replace(/\.js$/, '');
      return [`${stem}.ts`, `${stem}.tsx`].filter((path) => sources.has(path));
    };
    graphs.all.set(file, imports.flatMap(fileOf));
    graphs.code.set(file, imports.filter(({ typeOnly }) => !typeOnly).flatMap(fileOf));
  }
  return graphs;
}
