import { execFileSync } from 'node:child_process';
import { shipped } from '../src/protocol/home.js';

/** Writes the same JavaScript to dist/ as `npm run build`, without checking types or writing declarations. */
export function buildQuickly(): void {
  const compiler = shipped('node_modules', 'typescript', 'bin', 'tsc');
  const flags = ['--noCheck', '--noResolve', '--declaration', 'false'];
  execFileSync(process.execPath, [compiler, '-p', shipped('tsconfig.build.json'), ...flags], { stdio: 'inherit' });
  execFileSync(shipped('node_modules', '.bin', 'tsx'), [shipped('scripts', 'bundle.ts')], { stdio: 'inherit' });
}
