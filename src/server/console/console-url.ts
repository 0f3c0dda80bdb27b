import type { GitSocket } from '../../git-socket/git-socket.js';

/** Where people open the console, with no slash at the end. */
export function consoleUrl({ broker, url }: GitSocket, otherwise: string = url): string {
  return broker.business.file.consoleUrl?.replace(/\/+$/, '') ?? otherwise;
}
