import { mirrorView, mirrorViews } from '../../broker/views/mirror-view.js';
import { setForge } from '../../forge/set-forge.js';
import { submitUpstream } from '../../forge/submit-upstream.js';
import { noMirror } from '../../forge/upstream.js';
import type { forgeOperations } from '../../protocol/operations/forge.js';
import type { Handlers } from '../context.js';

export const forgeHandlers: Handlers<keyof typeof forgeOperations> = {
  set_forge: ({ socket, mirrors, caller }, input) => setForge(socket, mirrors, caller().name, input),
  show_mirror: ({ broker, caller }, { project }) => ({ mirrors: mirrorViews(broker, caller(), project) }),
  sync_mirror: async ({ mirrors, broker }, { project }) => {
    const mirror = mirrors.of(project);
    await mirror.sync();
    await mirror.pulls.read({ insists: true });
    return mirrorView(broker, project) ?? noMirror(project);
  },
  submit_upstream: ({ socket, mirrors, caller }, input) =>
    submitUpstream(socket.repository(input.project), caller, input, mirrors.of(input.project).closing),
};
