import { startCgiPeers } from './cgi-peers.js';
import type { Figure } from './figure.js';
import { BRANCHES } from './landing.js';
import { type Contender, interleave, WARM_UP } from './measure.js';
import { Project } from './project.js';
import type { Sample } from './sample.js';

export const PUSHES = 40;

/** Pushes one new commit each round, with the real git client. It needs the sample's `new/` branches. */
export function pushes(sample: Sample, remote: string): Contender {
  return (round) => ({ work: () => sample.push(remote, `+new/${round}:refs/heads/pushed`) });
}

export function push(): Promise<Figure[]> {
  return Project.with({}, async (project) => {
    const { sample, service } = project;
    await sample.push(project.remote(), ...(await sample.addBranches('work', BRANCHES)));
    const peers = await startCgiPeers(sample, service.folder);
    try {
      await sample.addBranches('new', WARM_UP + PUSHES);
      const { landgate, httpBackend, unsynced, gitolite } = await interleave(PUSHES, {
        landgate: pushes(sample, project.remote()),
        httpBackend: pushes(sample, peers.httpBackend),
        unsynced: pushes(sample, peers.unsynced),
        gitolite: pushes(sample, peers.gitolite),
      });
      await sample.addBranches('fresh', WARM_UP + PUSHES);
      const fresh = await interleave(PUSHES, {
        landgate: (round) => ({ work: () => sample.push(project.remote(), `fresh/${round}`) }),
        httpBackend: (round) => ({ work: () => sample.push(peers.httpBackend, `fresh/${round}`) }),
      });
      const measured = { what: 'Push one commit', unit: 'ms', value: landgate } as const;
      return [
        { ...measured, reference: { name: 'git http-backend', value: httpBackend }, most: 1.1 },
        { ...measured, reference: { name: 'git http-backend, unsynced', value: unsynced } },
        { ...measured, reference: { name: 'gitolite', value: gitolite }, most: 1 / 3 },
        {
          what: 'Push a new branch',
          unit: 'ms',
          value: fresh.landgate,
          reference: { name: 'git http-backend', value: fresh.httpBackend },
        },
      ];
    } finally {
      await peers.stop();
    }
  });
}
