import { GitFailure } from '../git/git-failure.js';
import type { Call, Connection, Output } from '../protocol/client.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import { REFUSAL_CODES, type RefusalCode } from '../protocol/refusal-codes.js';
import { readIdentity } from './checkout-identity.js';
import { readHomeLink } from './home-link.js';
import type { WorkTree } from './work-tree.js';

export type Project = Output<'list_projects'>['projects'][number];

interface NamedRemote {
  name: string;
  url: string;
}

/** Exists only for the length of one git command, so no setting of the checkout's own remotes applies to it. */
const REMOTE = 'landgate-call';

export async function findProject(call: Call, name: string): Promise<Project> {
  const { projects } = await call('list_projects', {});
  return projects.find((project) => project.name === name) ?? notFound('project', name, 'See: landgate project list');
}

export function projectUrl(serviceUrl: string, project: string): string {
  return `${serviceUrl.replace(/\/+$/, '')}/git/${project}.git`;
}

/** The address that reached the service is the one to use for git too: a proxy may stand between. */
export function remoteUrl(connection: Connection, project: Project): string {
  return connection.url.startsWith('unix:') ? project.remote : projectUrl(connection.url, project.name);
}

export function projectNamedBy(url: string): string | undefined {
  return /^https?:.*\/git\/([^/]+)\.git\/?$/.exec(url)?.[1];
}

export async function listRemotes(tree: WorkTree, direction: 'fetch' | 'push'): Promise<NamedRemote[]> {
  const lines = await tree.git(['remote', '--verbose']);
  return [...lines.matchAll(/^(.+)\t(.+) \((fetch|push)\)/gm)].flatMap(([, name = '', url = '', use]) =>
    use === direction ? [{ name, url }] : [],
  );
}

/** The project of the checkout's instance, else the one that `up` linked it to, else that of one of its remotes. */
export function projectOf(tree: WorkTree, remotes: NamedRemote[]): string | undefined {
  const known = readIdentity(tree.checkout) ?? readHomeLink(tree.checkout);
  return known?.project ?? remotes.map(({ url }) => projectNamedBy(url)).find(Boolean);
}

/** The refusal that the service sent as `remote:` lines. */
function refusalIn(stderr: string): Refusal | undefined {
  const [, code, message = '', next] =
    /^remote: landgate: ([a-z-]+): (.*?) *$(?:\nremote: (\S.*?) *$)?/m.exec(stderr) ?? [];
  return code && code in REFUSAL_CODES ? new Refusal(code as RefusalCode, message, { next }) : undefined;
}

/** A project's repository as one caller reaches it, whatever credentials the checkout or the user has. */
export class ProjectRemote {
  readonly project: Project;
  /** The remote under whose name the project's branches are tracked. */
  readonly name: string;
  private readonly tree: WorkTree;
  private readonly connection: Connection;

  constructor(tree: WorkTree, connection: Connection, project: Project, name: string) {
    this.tree = tree;
    this.connection = connection;
    this.project = project;
    this.name = name;
  }

  static async of(call: Call, tree: WorkTree, connection: Connection, named?: string): Promise<ProjectRemote> {
    const remotes = await listRemotes(tree, 'fetch');
    const name = named ?? projectOf(tree, remotes);
    if (!name) {
      throw new Refusal('invalid-request', `Nothing says which project ${tree.checkout.root} belongs to.`, {
        next: 'Name the project with --project, or run there: landgate up',
      });
    }
    const tracking = remotes.find(({ url }) => projectNamedBy(url) === name)?.name ?? 'landgate';
    return new ProjectRemote(tree, connection, await findProject(call, name), tracking);
  }

  trackingRef(branch: string): string {
    return `refs/remotes/${this.name}/${branch}`;
  }

  /** Without refspecs: every branch, and the tags that point into them. */
  async fetch(...refspecs: string[]): Promise<void> {
    const scope = refspecs.length > 0 ? ['--no-tags'] : [];
    await this.run(['fetch', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head', ...scope], refspecs);
  }

  async push(flags: string[], refspec: string): Promise<void> {
    await this.run(['push', '--no-follow-tags', '--no-signed', '--recurse-submodules=no', ...flags], [refspec]);
  }

  /** The commit of each ref that matches. */
  async refs(...patterns: string[]): Promise<Map<string, string>> {
    const lines = await this.run(['ls-remote'], patterns);
    return new Map([...lines.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = '', ref = '']) => [ref, commit]));
  }

  private async run(command: string[], operands: string[]): Promise<string> {
    const url = remoteUrl(this.connection, this.project);
    const basic = Buffer.from(`landgate:${this.connection.token}`).toString('base64');
    const config = {
      [`remote.${REMOTE}.url`]: url,
      [`remote.${REMOTE}.fetch`]: `+refs/heads/*:${this.trackingRef('*')}`,
      // Operations go to the service directly, and so does git.
      [`remote.${REMOTE}.proxy`]: '',
      [`http.${url}.extraHeader`]: '',
      'credential.helper': '',
    };
    const secretConfig = { [`http.${url}.extraHeader`]: `Authorization: Basic ${basic}` };
    try {
      return await this.tree.git([...command, REMOTE, ...operands], { config, secretConfig });
    } catch (error) {
      throw (error instanceof GitFailure && refusalIn(error.stderr)) || error;
    }
  }
}
