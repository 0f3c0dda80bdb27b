import { showCommit } from '../../git-socket/audit/show-commit.js';
import type { auditOperations } from '../../protocol/operations/audit.js';
import type { Handlers } from '../context.js';

export const auditHandlers: Handlers<keyof typeof auditOperations> = {
  show_commit: ({ socket }, { project, commit }) => showCommit(socket.repository(project), commit),
};
