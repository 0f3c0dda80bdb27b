import { join } from 'node:path';
import {
  credentialFileOf,
  credentialUrls,
  removeCredential,
  requireHttpUrl,
  writeCredential,
} from '../../git/forge/credential-file.js';
import type { Home } from '../../protocol/home.js';
import type { Input } from '../../protocol/operations/operations.js';
import type { ForgeCredential } from '../../protocol/settings/forge-settings.js';

type NewProject = Input<'add_project'>;

/** The file from which an import takes the credential. A source on another host than the forge's does not get it. */
export function lendCredential(scratch: string, credential: ForgeCredential, project: NewProject): string | undefined {
  const { from, mirror, lfsUrl } = project;
  const urls = mirror || lfsUrl ? credentialUrls(project) : [from];
  requireHttpUrl(urls);
  if (!/^https?:/.test(from ?? '')) return undefined;
  const file = join(scratch, 'credentials');
  writeCredential(file, credential, urls);
  return file;
}

/** A credential that only served the import is not kept. */
export function keepCredential(home: Home, project: NewProject): void {
  const { name, credential, mirror, lfsUrl } = project;
  const file = credentialFileOf(home, name);
  if (credential && (mirror || lfsUrl)) writeCredential(file, credential, credentialUrls(project));
  else removeCredential(file);
}
