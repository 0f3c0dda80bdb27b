import { editBusiness } from '../broker/settings/business-file.js';
import { projectNamed } from '../broker/settings/projects.js';
import { appendEvent } from '../broker/store/trail.js';
import {
  credentialFileOf,
  credentialHosts,
  removeCredential,
  requireHttpUrl,
  writeCredential,
} from '../git/forge/credential-file.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { notFound } from '../protocol/refusal.js';
import type { Mirrors } from './mirrors.js';

export async function setForge(
  socket: GitSocket,
  mirrors: Mirrors,
  person: string,
  input: Input<'set_forge'>,
): Promise<Output<'set_forge'>> {
  const { broker } = socket;
  const { project, mirror, lfsUrl, credential } = input;
  const before = projectNamed(broker, project);
  const file = credentialFileOf(broker.home, project);
  const urls = [
    mirror === undefined ? before.mirror?.url : mirror?.url,
    lfsUrl === undefined ? before.lfsUrl : (lfsUrl ?? undefined),
  ];
  if (credential) requireHttpUrl(urls);

  if (mirror !== undefined || lfsUrl !== undefined) {
    editBusiness(broker.home, (written) => {
      const settings = written.projects?.[project] ?? notFound('project', project);
      if (mirror !== undefined) settings.mirror = mirror ? { ...settings.mirror, ...mirror } : undefined;
      if (lfsUrl !== undefined) settings.lfsUrl = lfsUrl ?? undefined;
    });
  }
  if (credential) writeCredential(file, credential, urls);
  else if (credential === null || !urls.some(Boolean)) removeCredential(file);
  const credentialFor = credentialHosts(file);
  if (credential !== undefined) appendEvent(broker, 'credential.changed', person, project, { hosts: credentialFor });
  await socket.refresh(person);
  if (credential && !socket.listed().some((other) => other.project === project && other.obstacle))
    void mirrors.of(project).sync();

  const after = projectNamed(broker, project);
  return { project, mirror: after.mirror ?? null, lfsUrl: after.lfsUrl ?? null, credentialFor };
}
