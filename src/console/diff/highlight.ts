import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { Token } from './tokens.js';

// lowlight gives a tree where highlight.js gives markup, so no text of a diff is ever parsed as HTML.
const lowlight = createLowlight(common);

export function highlight(path: string, texts: string[]): Token[][] | undefined {
  const language = path.split(/[./]/).at(-1) ?? '';
  if (!lowlight.registered(language)) return undefined;
  const lines: Token[][] = [[]];
  const visit = (node: RootContent, scope?: string): void => {
    if (node.type === 'element') {
      for (const child of node.children) visit(child, (node.properties.className as string[]).join(' '));
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, index) => {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, scope });
      });
    }
  };
  for (const node of lowlight.highlight(language, texts.join('\n')).children) visit(node);
  return lines;
}
