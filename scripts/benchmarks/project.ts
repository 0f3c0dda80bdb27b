import type { Request } from '../../src/protocol/client.js';
import { type LocalService, type Member, startLocalService } from '../local-service.js';
import { approve, gatherTeam, type Team } from '../team.js';
import { Sample } from './sample.js';

export interface Approved {
  task: string;
  decision: string;
}

export interface ProjectOptions {
  files?: number;
  gate?: Request<'add_project'>['gate'];
}

/** A service of its own, with a sample repository as the project `app`. */
export class Project {
  private constructor(
    readonly service: LocalService,
    readonly team: Team,
    readonly sample: Sample,
  ) {}

  /** The service is stopped when `use` ends. */
  static async with<Result>(options: ProjectOptions, use: (project: Project) => Promise<Result>): Promise<Result> {
    const { files = 1000, gate = { steps: [] } } = options;
    const service = await startLocalService('bench');
    try {
      const sample = await Sample.make(service.folder, files);
      await service.person.call('add_project', { name: 'app', from: sample.gitDir, gate });
      return await use(new Project(service, await gatherTeam(service), sample));
    } finally {
      await service.stop();
    }
  }

  remote({ name, token }: Member = this.team.coder): string {
    return `${this.service.url.replace('//', `//${name}:${token}@`)}/git/app.git`;
  }

  async approve(branch: string, author = this.team.coder): Promise<Approved> {
    return approve(this.team, await author.call('request_review', { project: 'app', branch }));
  }

  /** Pushes that many new branches, and takes each through review and decision. */
  async approveNew(prefix: string, count: number): Promise<Approved[]> {
    const branches = await this.sample.addBranches(prefix, count);
    await this.sample.push(this.remote(), `refs/heads/${prefix}/*`);
    const approved: Approved[] = [];
    for (const branch of branches) approved.push(await this.approve(branch));
    return approved;
  }

  /** It throws unless the work lands. */
  async land(work: Approved): Promise<void> {
    const { state } = await this.team.mergeGate.call('land_work', { ...work, wait: true });
    if (state !== 'landed') throw new Error(`${work.task} is ${state}.`);
  }
}
