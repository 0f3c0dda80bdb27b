import { committedFiles } from '../git/committed-files.js';
import { splitGlobs, touches } from '../protocol/globs.js';
import { oneLine } from '../protocol/plain-text.js';
import { runsOutside } from '../protocol/settings/runner-settings.js';
import type { GateJob } from './gate-job.js';
import { shortLine } from './log-lines.js';
import { soughtInLog } from './not-found-names.js';
import { Withheld } from './withheld-files.js';
import { readWorkspaces } from './workspaces/read-workspaces.js';

const MOST_HINTS = 3;

const quoted = (text: string): string => `"${shortLine(oneLine(text))}"`;

function hintFor(meanings: string[], { name, inputs }: NonNullable<GateJob['job']>, setting: string): string {
  const exclusion = splitGlobs(inputs).leftOut.find((glob) => touches(meanings, [glob]));
  const cure = exclusion ? `narrow ${quoted(`!${exclusion}`)} in` : 'add it to';
  const what = `The job ${shortLine(oneLine(name))} was not given ${meanings.map(quoted).join(' or ')}.`;
  return `${what} If it needs that, ${cure} the job's inputs: ${setting} in business.json.`;
}

/**
 * A line for each thing that a failed job looked for, by its log, and that the commit has outside its inputs. `setting`
 * is where the gate's jobs are set.
 */
export async function missingInputHints(run: GateJob, log: string, setting: string): Promise<string[]> {
  const { job, gitDir, commit, gate } = run;
  if (!job) return [];
  const { sought, wantsGit } = await soughtInLog(log);
  const hints = wantsGit
    ? ["A job has no git repository. A command that needs one belongs in the gate's plain steps."]
    : [];
  if (sought.length === 0) return hints;

  const files = await committedFiles(gitDir, commit);
  // A manifest that cannot be read may be the very fault, and paths can be explained without it.
  const { members = [] } = (await readWorkspaces(files).catch(() => undefined)) ?? {};
  const packages = new Map(members.flatMap(({ name, folder }) => (name ? [[name, folder]] : [])));
  const withheld = new Withheld(files.paths, job.inputs, packages);
  const meant = sought.map((one) => withheld.meaningsOf(one, runsOutside(gate))).filter(({ length }) => length > 0);
  return [...[...new Set(meant.map((meanings) => hintFor(meanings, job, setting)))].slice(0, MOST_HINTS), ...hints];
}
