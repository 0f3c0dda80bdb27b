import { CommitParser } from 'conventional-commits-parser';
import { expect, test } from 'vitest';
import { startTeam, type Team } from '../../support/team.js';
import { commitsOn, submitCommit } from '../landing/plumbing.js';

const BREAKING = `feat(api): drop v1

Nobody calls it.

Closes #7
BREAKING CHANGE: v1 is gone
Reviewed-by: Second <second@example.test>
Refs: ABC-1`;

/** As a cherry-picked landing has them, in each spelling that git reads, and with each line that hides later ones. */
const COPIED = `fix: copy a landing

---
# ------------------------ >8 ------------------------

Acked-by: Third <third@example.test>
Landgate-Task: T-9
landgate-candidate : T-9/1
Landgate-Commits: 2`;

const trailersOn = async ({ bare }: Team, ...range: string[]) =>
  (await bare.git('log', '--format=%(trailers:only,unfold)', ...range)).split('\n').filter(Boolean);

test.each(['squash', 'rebase'])(
  'under %s, footers stay footers, and none passes for one of Landgate',
  async (strategy) => {
    const team = await startTeam({ project: { strategy } });
    const land = async (branch: string, ...messages: string[]) => {
      const commits = messages.map((message, n): Parameters<typeof commitsOn>[2] => [
        { [branch]: `${n}` },
        { message },
      ]);
      await team.land(
        await team.approve(await submitCommit(team, branch, await commitsOn(team.source, 'main', ...commits))),
      );
    };

    for (const [n, lineEnd] of ['\n', '\r\n'].entries()) {
      await land(`breaking-${n}`, BREAKING.replaceAll('\n', lineEnd));
      const parsed = new CommitParser().parse(await team.bare.git('log', '-1', '--format=%B', 'main'));
      expect(parsed).toMatchObject({ type: 'feat', scope: 'api', references: [{ action: 'Closes', issue: '7' }] });
      expect(parsed.notes).toEqual([{ title: 'BREAKING CHANGE', text: expect.stringMatching(/^v1 is gone(\n|$)/) }]);
      expect(await trailersOn(team, '-1', 'main')).toEqual([
        'Reviewed-by: Second <second@example.test>',
        'Refs: ABC-1',
        `Landgate-Task: T-${n + 1}`,
        `Landgate-Candidate: T-${n + 1}/1`,
        `Landgate-Decision: D-${n + 1}`,
      ]);
    }

    const before = await team.tip();
    await land('copied', COPIED, COPIED);
    const trailers = await trailersOn(team, `${before}..main`);
    expect(trailers).toContain('Acked-by: Third <third@example.test>');
    expect(trailers.filter((line) => /^landgate-/i.test(line))).toEqual([
      ...(strategy === 'rebase' ? ['Landgate-Commits: 2'] : []),
      'Landgate-Task: T-3',
      'Landgate-Candidate: T-3/1',
      'Landgate-Decision: D-3',
    ]);
    expect(await team.bare.script('git log -1 --format=%B main | git interpret-trailers --parse')).toContain('T-3/1');
  },
);
