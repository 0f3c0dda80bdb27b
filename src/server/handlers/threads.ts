import { roundNamed } from '../../broker/tasks/rounds.js';
import { threadsUpTo, threadView } from '../../broker/threads/threads.js';
import { answerThread, startThreads } from '../../broker/threads/write-in-threads.js';
import { followPlaces } from '../../git/reading/follow-places.js';
import type { threadOperations } from '../../protocol/operations/threads.js';
import type { Handlers } from '../context.js';
import { locate } from './reading.js';

export const threadHandlers: Handlers<keyof typeof threadOperations> = {
  list_threads: async (context, { candidate, all }) => {
    const { broker } = context;
    const [gitDir, round] = locate(context, candidate);
    const listed = threadsUpTo(broker, roundNamed(broker, candidate)).filter(({ resolvedBy }) => all || !resolvedBy);
    const threads = await followPlaces(
      gitDir,
      round,
      listed.map((thread) => [locate(context, thread.candidate)[1], threadView(broker, thread)]),
    );
    return { candidate: round.candidate, threads };
  },
  start_threads: ({ broker, caller }, input) => ({ threads: startThreads(broker, caller(), input) }),
  answer_thread: ({ broker, caller }, input) => answerThread(broker, caller(), input),
};
