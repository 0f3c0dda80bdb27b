import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const DEFAULT_PORT = 7420;

/** Where everything lies in a home folder. */
export interface Home {
  root: string;
  business: string;
  database: string;
  socket: string;
  lock: string;
  /** Holds the URL of the running service. */
  address: string;
  /** The socket on which a service that `up` started takes the word to stop. */
  control: string;
  /** The log of a service that `up` started. */
  serviceLog: string;
  /** What `up` remembers between its calls. */
  upState: string;
  roles: string;
  repos: string;
  logs: string;
  caches: string;
  scratch: string;
}

export function homeAt(folder: string): Home {
  const root = resolve(folder);
  return {
    root,
    business: join(root, 'business.json'),
    database: join(root, 'landgate.db'),
    socket: join(root, 'landgate.sock'),
    lock: join(root, 'landgate.lock'),
    address: join(root, 'landgate.url'),
    control: join(root, 'up.sock'),
    serviceLog: join(root, 'service.log'),
    upState: join(root, 'up.json'),
    roles: join(root, 'roles'),
    repos: join(root, 'repos'),
    logs: join(root, 'logs'),
    caches: join(root, 'caches'),
    scratch: join(root, 'scratch'),
  };
}

export function dataFolder(): string {
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'landgate');
}

export function defaultHome(): string {
  return process.env.LANDGATE_HOME || join(dataFolder(), 'home');
}

export function workspacesFolder(): string {
  return resolve(process.env.LANDGATE_WORKSPACES || join(dataFolder(), 'workspaces'));
}

/** Holds a person's saved login. */
export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'landgate');
}

/** A file or folder that ships with the package, such as `roles` or `hooks`. */
export function shipped(...path: string[]): string {
  return join(fileURLToPath(new URL('../..', import.meta.url)), ...path);
}
