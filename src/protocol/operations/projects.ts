import { z } from 'zod';
import { branchName, commitId, decisionId, name, path, taskId, text, usingDecision } from '../fields.js';
import { forgeCredential } from '../settings/forge-settings.js';
import { jobSettings } from '../settings/gate-settings.js';
import { projectSettings } from '../settings/project-settings.js';
import { STRATEGIES } from '../strategies.js';
import { branchView } from '../views.js';
import type { OperationGroup } from './operation.js';

const ofBranch = { project: name, branch: branchName };

const projectView = z.object({
  name: z.string(),
  remote: z.string(),
  defaultBranch: z.string().describe('The first protected branch, which work is aimed at unless it names another'),
  protect: z.array(z.string()),
  strategy: z.enum(STRATEGIES),
  sandbox: z.enum(['bwrap', 'none']),
  steps: z.array(z.string()),
  lfsUrl: z.string().nullable().describe('Where its Git LFS files are kept'),
  branches: z.array(branchView),
});

const specView = z.object({
  project: z.string(),
  spec_path: z.string(),
  spec_commit: commitId.nullable().describe('null when the project has no spec'),
  confirmed: z.boolean(),
  text: z.string().nullable(),
});

const suggestion = z.object({
  manager: z.enum(['npm', 'pnpm']),
  jobs: z.array(jobSettings).describe('As gate.jobs takes them'),
  notes: z.array(z.string()).describe('What these jobs leave out, or what to check before using them'),
});

export type Suggestion = z.output<typeof suggestion>;

export const projectOperations = {
  add_project: {
    description: 'Import a repository, with its branches and tags, and guard it. Without `from` it starts empty.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: projectSettings.extend({
      name,
      from: path.optional().describe("A URL, or an absolute path on the service's machine"),
      credential: forgeCredential.optional().describe('For the hosts of `mirror` and `lfsUrl`, or else only to import'),
      reviews: projectSettings.shape.reviews.unwrap().optional(),
    }),
    output: projectView.extend({ warnings: z.array(z.string()) }),
  },
  set_project: {
    description: "Change a project's settings. What is left out stays, and a bad value changes nothing.",
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({
      project: name,
      settings: z
        .record(z.string(), z.unknown())
        .default({})
        .describe("A JSON merge patch of the project's settings: objects merge, a list replaces, and null removes"),
      credential: forgeCredential.nullish().describe('For the hosts of `mirror` and `lfsUrl`; null forgets it'),
    }),
    output: projectView.extend({
      changed: z.array(z.string()).describe('The keys whose values changed'),
      warnings: z.array(z.string()),
    }),
  },
  remove_project: {
    description:
      'Remove a project, and free its name. Its open work is ended, its repository is set aside, and the trail stays.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ project: name, reason: text.optional() }),
    output: z.object({
      project: z.string(),
      keptAs: z.string().describe('The name that its tasks, landings and gate runs have from now on'),
      folder: z.string().describe("Where its repository and settings lie, on the service's machine"),
      closed: z.array(taskId).describe('The tasks that were open'),
    }),
  },
  list_projects: {
    description: 'Every project with its git remote and the state of its protected branches.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({}),
    output: z.object({ projects: z.array(projectView) }),
  },
  create_branch: {
    description:
      'Start a protected branch, at a commit that has been a protected tip or, in a project that has had none, at any pushed commit.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({
      ...ofBranch,
      commit: branchName.describe('A commit id, or a branch or tag that points at it'),
    }),
    output: branchView,
  },
  transfer_branch: {
    description: 'Give a working branch to another instance.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({ ...ofBranch, to: name }),
    output: z.object({ project: z.string(), branch: z.string(), owner: z.string() }),
  },
  reconcile: {
    description: 'End drift on a protected branch: accept where the ref is now, or restore the recorded tip.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({
      ...ofBranch,
      choice: z.enum(['accept', 'restore']),
      reason: text,
      commit: commitId.optional().describe('Refuse unless the ref is at this commit'),
    }),
    output: branchView.extend({
      spent: z.array(decisionId).describe('Decisions that the accepted commits rightly name'),
    }),
  },
  list_tags: {
    description: "A project's tags, each with the commit that it is on.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({ project: name }),
    output: z.object({ tags: z.array(z.object({ tag: z.string(), commit: commitId.nullable() })) }),
  },
  remove_tag: {
    description: 'Remove a tag, here and from the mirror. It cannot be pushed again as it was; its name is free.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ project: name, tag: branchName, reason: text }),
    output: z.object({ project: z.string(), tag: z.string(), object: z.string().describe('What the tag named') }),
  },
  suggest_jobs: {
    description:
      "Propose gate jobs from the npm or pnpm workspaces at a branch's tip, each with its dependencies as inputs. It changes nothing.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      project: name,
      branch: branchName.optional().describe("A protected branch; default: the project's first"),
    }),
    output: suggestion.extend({ project: name, branch: z.string(), commit: commitId }),
  },
  read_spec: {
    description:
      "The project's spec. To cite it in a raise, pass project, spec_path and spec_commit exactly as given here.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({ project: name }),
    output: specView,
  },
  confirm_spec: {
    description:
      'Confirm the current version of the spec. For an agent this is a hard wait, with the project as target.',
    access: 'prd.approve',
    projects: 'named',
    input: z.strictObject({ project: name, spec_commit: commitId, ...usingDecision }),
    output: specView,
  },
  check_health: {
    description: 'Check git, the hooks, permissions and the sandbox, and prove that a direct push is refused.',
    access: 'people',
    projects: 'all',
    input: z.strictObject({}),
    output: z.object({
      ok: z.boolean(),
      checks: z.array(z.object({ name: z.string(), state: z.enum(['ok', 'warning', 'failed']), detail: z.string() })),
    }),
  },
} satisfies OperationGroup;
