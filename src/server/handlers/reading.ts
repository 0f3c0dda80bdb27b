import { candidateById } from '../../broker/tasks/candidates.js';
import { roundNamed } from '../../broker/tasks/rounds.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { listCommits } from '../../git/reading/list-commits.js';
import { listFiles } from '../../git/reading/list-files.js';
import { readDiff } from '../../git/reading/read-diff.js';
import { readFile } from '../../git/reading/read-file.js';
import type { Round } from '../../git/reading/round.js';
import { searchFiles } from '../../git/reading/search-files.js';
import { type CandidateId, type TaskId, taskOf } from '../../protocol/ids.js';
import type { readingOperations } from '../../protocol/operations/reading.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Context, Handlers } from '../context.js';

export function locate({ socket, broker }: Context, named: TaskId | CandidateId): [gitDir: string, round: Round] {
  const { id, task, base, commit } = roundNamed(broker, named);
  return [socket.repository(taskById(broker, task).project).gitDir, { candidate: id, base, commit }];
}

export const readingHandlers: Handlers<keyof typeof readingOperations> = {
  read_diff: (context, input) => {
    const { since, candidate } = input;
    if (since && candidateById(context.broker, since).task !== taskOf(candidate)) {
      throw new Refusal('invalid-request', `since: ${since} is not a round of ${taskOf(candidate)}.`);
    }
    return readDiff(...locate(context, candidate), input, since && locate(context, since)[1]);
  },
  read_file: (context, input) => readFile(...locate(context, input.candidate), input),
  list_files: (context, input) => listFiles(...locate(context, input.candidate), input),
  search_files: (context, input) => searchFiles(...locate(context, input.candidate), input),
  list_commits: (context, input) => listCommits(...locate(context, input.candidate), input),
};
