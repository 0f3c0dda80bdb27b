export const code = (text: string): string => `\`${text}\``;

export const codes = (texts: readonly string[]): string => texts.map(code).join(', ') || 'none';

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

export function page(title: string, ...blocks: string[]): string {
  return `${['<!-- Written from the code by `npm run docs`. -->', `# ${title}`, ...blocks].join('\n\n')}\n`;
}
