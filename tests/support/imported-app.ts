import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { remoteOf } from '../../src/git-socket/git-socket.js';
import { importSource } from '../../src/git-socket/projects/import-source.js';
import { QUEUE_REFS } from '../../src/git-socket/repository/gate-refs.js';
import { installHooks } from '../../src/git-socket/repository/hooks.js';
import { configureRepository } from '../../src/git-socket/repository/repository-setup.js';
import { makeSource } from './checkout.js';
import { imageOf } from './folder-image.js';

async function importOnce(source: string, gitDir: string, url: string) {
  const tip = await (await makeSource(source)).git('rev-parse', 'HEAD');
  await importSource(source, gitDir);
  installHooks(gitDir);
  await configureRepository(gitDir, remoteOf(url, 'app'));
  // The service would write this pin at a moment of its own, under a test that moves or damages the repository.
  mkdirSync(join(gitDir, QUEUE_REFS));
  writeFileSync(join(gitDir, QUEUE_REFS, tip), `${tip}\n`);
  return { gitDir, url, copySource: imageOf(source), copyRepository: imageOf(gitDir) };
}

let original: Awaited<ReturnType<typeof importOnce>> | undefined;

/** Writes the usual source, and its repository as the service at `url` would keep it. A copy spares some thirty gits. */
export async function copyImport(source: string, gitDir: string, url: string) {
  if (!original) {
    original = await importOnce(source, gitDir, url);
    return;
  }
  original.copySource(source);
  original.copyRepository(gitDir);
  const config = join(gitDir, 'config');
  writeFileSync(config, readFileSync(config, 'utf8').replace(original.gitDir, gitDir).replace(original.url, url));
}
