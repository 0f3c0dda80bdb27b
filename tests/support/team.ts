import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type Call, connect } from '../../src/protocol/client.js';
import { type OperationName, type Output, operations, type Request } from '../../src/protocol/operations/operations.js';
import { startService } from '../../src/server/start-service.js';
import { Checkout, COMMIT_ALL, type Files, makeSource, messageFor } from './checkout.js';
import { copyImport } from './imported-app.js';
import { newHome } from './new-home.js';

export { Checkout, type Files, makeSource };

const CLONE = 'git clone --quiet "$1" "$2"';
const CLONE_BY_PATH = 'git clone --quiet --no-local "$3" "$2" && git -C "$2" remote set-url origin "$1"';
const FETCH_BY_PATH = 'git fetch --quiet "$1" "+refs/heads/*:refs/remotes/origin/*"';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'landgate-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export interface TeamOptions {
  /** One shell command, or gate settings. The sandbox is off unless they name it. Default: no steps. */
  gate?: string | Record<string, unknown>;
  /** What `main` starts with. */
  files?: Files;
  /** Further settings of the project `app`. */
  project?: Record<string, unknown>;
  /** Further instances: name to role. */
  instances?: Record<string, string>;
  solo?: boolean;
  publicUrl?: string;
}

export interface SubmitOptions extends Partial<Request<'request_review'>> {
  by?: string;
  /** Where the commit starts; default: the tip of the branch that it is aimed at. */
  from?: string;
}

export type Work = Output<'request_review'> & { branch: string };
export type ApprovedWork = Work & { decision: Output<'raise_decision'>['id'] };

/** The fields that every raise needs. */
export const YES_OR_NO = {
  question: 'May I?',
  options: [
    { key: 'yes', label: 'Yes' },
    { key: 'no', label: 'No' },
  ],
  recommendation: 'yes',
};

/** Settings that only `add_project` takes, or for which it matters who set them. */
const NEED_AN_IMPORT = ['name', 'from', 'credential', 'autoLand'];

/** Every operation as a method: `team.coder.whoami()`, `team.cto.resolve_decision({ … })`. */
export type Member = { [Name in OperationName]: (input?: Request<Name>) => Promise<Output<Name>> } & { call: Call };

/** A real service on loopback, in this process, with the project `app`. It stops when the test ends. */
export async function startTeam(options: TeamOptions = {}) {
  const root = scratchFolder();
  const { token, home } = await newHome(join(root, 'home'), options.solo);
  const serve = (port: number) =>
    startService({ home: home.root, port, publicUrl: options.publicUrl, log: !!process.env.LANDGATE_TEST_LOG });
  let service = await serve(0);
  onTestFinished(() => service.stop());
  const { url } = service;
  const tokens = new Map([['human', Promise.resolve(token)]]);
  const clones = new Map<string, Promise<Checkout>>();
  let branches = 0;

  /** The instance's token, made on first use. An instance with a token is in use, and so gets asked to review or land. */
  function tokenOf(instance: string): Promise<string> {
    const made =
      tokens.get(instance) ??
      as('human')
        .create_token({ instance })
        .then((created) => created.token);
    tokens.set(instance, made);
    return made;
  }

  function as(instance: string): Member {
    const call: Call = async (name, input, more) => connect({ url, token: await tokenOf(instance) })(name, input, more);
    const method = (name: string) => (name === 'call' ? call : (input = {}) => call(name as OperationName, input));
    return new Proxy({} as Member, { get: (_, name: string) => (name === 'then' ? undefined : method(name)) });
  }

  async function remote(instance: string, project = 'app') {
    return `${url.replace('//', `//${instance}:${await tokenOf(instance)}@`)}/git/${project}.git`;
  }

  function cloneOnce(instance: string, script: string) {
    const made =
      clones.get(instance) ??
      remote(instance).then(async (from) => {
        await new Checkout(root).script(script, from, `clone-${instance}`, bare.folder);
        return new Checkout(join(root, `clone-${instance}`));
      });
    clones.set(instance, made);
    return made;
  }

  /** The instance's own plain clone, made on first use. */
  const clone = (instance = 'coder') => cloneOnce(instance, CLONE);

  /** Commits the files, pushes them to a new branch (or by force to `branch`) and requests a review. */
  async function submit(files: Files, { by = 'coder', from, ...request }: SubmitOptions = {}): Promise<Work> {
    const catchUp = clones.has(by) ? FETCH_BY_PATH : ':';
    const checkout = await cloneOnce(by, CLONE_BY_PATH);
    const branch = request.branch ?? `work-${++branches}`;
    // Cloning and catching up are set-up, and through the service each would cost as much as the push.
    await checkout.script(
      `${catchUp} && git checkout --quiet -B "$2" "$3"`,
      bare.folder,
      branch,
      from ?? `origin/${request.into ?? 'main'}`,
    );
    checkout.write(files);
    await checkout.script(`${COMMIT_ALL} && git push --quiet --force origin "$2"`, messageFor(files), branch);
    return { ...(await as(by).request_review({ project: 'app', ...request, branch })), branch };
  }

  function raise({ task }: { task: string }, more: Partial<Request<'raise_decision'>> = {}, by = 'merge-gate') {
    return as(by).raise_decision({
      ...YES_OR_NO,
      action: 'git.merge.protected',
      target: task,
      domain: 'technical',
      ...more,
    });
  }

  /** reviewer approves, merge-gate raises, and whoever it went to says yes. */
  async function approve(work: Work): Promise<ApprovedWork> {
    await as('reviewer').give_verdict({ candidate: work.candidate, verdict: 'approve' });
    const { id, route } = await raise(work);
    await as(route).resolve_decision({ decision: id, choice: 'yes' });
    return { ...work, decision: id };
  }

  /** Changes business.json as a hand edit would. The next call finds it in force. */
  function editBusiness(edit: (business: any) => void) {
    const business = JSON.parse(readFileSync(home.business, 'utf8'));
    edit(business);
    writeFileSync(`${home.business}.edit`, JSON.stringify(business, null, 2));
    renameSync(`${home.business}.edit`, home.business);
  }

  const source = new Checkout(join(root, 'source'));
  /** The project's bare repository, for looking and for meddling. */
  const bare = new Checkout(join(home.repos, 'app.git'));
  const given = typeof options.gate === 'string' ? { steps: [{ name: 'test', run: options.gate }] } : options.gate;
  const gate = { steps: [], sandbox: 'none' as const, ...given };
  for (const [name, role] of Object.entries(options.instances ?? {})) await as('human').add_instance({ name, role });
  // Pruning comes at a moment of its own, and would change the refs and the trail under any test that compares them.
  const project = { name: 'app', from: source.folder, gate, keepBranches: ['*'], ...options.project };
  if (options.files || NEED_AN_IMPORT.some((key) => options.project && key in options.project)) {
    await makeSource(source.folder, options.files);
    await as('human').add_project(project);
  } else {
    await copyImport(source.folder, bare.folder, options.publicUrl ?? url);
    const { name, from: _, ...settings } = operations.add_project.input.parse(project);
    editBusiness((business) => {
      business.projects = { [name]: { protect: ['main'], ...business.newProjects, ...settings } };
    });
    // A call about the project waits until it is in service.
    await as('human').show_queue({ project: name });
  }

  return {
    root,
    home,
    url,
    source,
    bare,
    as,
    tokenOf,
    remote,
    clone,
    submit,
    raise,
    approve,
    editBusiness,
    human: as('human'),
    coder: as('coder'),
    reviewer: as('reviewer'),
    mergeGate: as('merge-gate'),
    cto: as('cto'),
    pm: as('pm'),
    approved: async (files: Files, more?: SubmitOptions) => approve(await submit(files, more)),
    /** As merge-gate. It waits for the end unless told not to. */
    land: ({ task, decision }: { task: string; decision?: string }, wait = true) =>
      as('merge-gate').land_work({ task, decision, wait }),
    tip: (branch = 'main') => bare.git('rev-parse', `refs/heads/${branch}`),
    fileAt: (path: string, branch = 'main') => bare.git('show', `refs/heads/${branch}:${path}`),
    stop: () => service.stop(),
    /** Stops the service, if it runs, and starts it on the same home and port. */
    async restart() {
      await service.stop();
      service = await serve(Number(new URL(url).port));
    },
  };
}

export type Team = Awaited<ReturnType<typeof startTeam>>;
