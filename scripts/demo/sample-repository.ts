import fs from 'node:fs';
import { dirname, join } from 'node:path';
import git from 'isomorphic-git';

export type Files = Record<string, string>;

export function writeFiles(folder: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
}

export async function buildRepository(dir: string, files: Files): Promise<string> {
  await git.init({ fs, dir, defaultBranch: 'main' });
  writeFiles(dir, files);
  await git.add({ fs, dir, filepath: Object.keys(files) });
  await git.commit({ fs, dir, message: 'Start the project', author: { name: 'demo', email: 'demo@example.com' } });
  return dir;
}

export const totalModule = (parameters: string, result: string): Files => ({
  'total.js': `exports.total = (${parameters}) => {
  const sum = prices.reduce((a, b) => a + b, 0);
  return ${result};
};
`,
});

export const SHOP: Files = {
  ...totalModule('prices', 'sum'),
  'check.js': `const { total } = require('./total.js');

const actual = total([300, 450]);
console.log(\`total([300, 450]) is \${actual}; expected 750\`);
process.exitCode = actual === 750 ? 0 : 1;
`,
  'package.json': '{ "name": "shop", "private": true }\n',
  'spec/north-star.md': '# Shop\n\nA basket adds up to the cent. Prices are whole cents.\n',
};
