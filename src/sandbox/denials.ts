import { existsSync, readFileSync } from 'node:fs';
import { shipped } from '../protocol/home.js';

/** What of a machine bears on whether it lets a user make namespaces. */
export interface Host {
  /** Undefined where the kernel has no such setting. */
  sysctl(name: string): string | undefined;
  inContainer: boolean;
}

export const NOT_INSTALLED =
  'bubblewrap is not installed: there is no bwrap on the PATH. Install the package bubblewrap, as with: sudo apt install bubblewrap';

const CONTAINER_MARKS = ['/.dockerenv', '/run/.containerenv', '/run/systemd/container', '/run/secrets/kubernetes.io'];
const NAMESPACES = ['user', 'mnt', 'pid', 'net', 'ipc', 'uts', 'cgroup'];
/** Each forbids namespaces when it is 0. With the value to give it. */
const SWITCHES = [
  ['kernel.unprivileged_userns_clone', 1] as const,
  ...NAMESPACES.map((kind) => [`user.max_${kind}_namespaces`, 15_000] as const),
];

const NO_NAMESPACE = /new namespace/;
/** AppArmor lets the namespace be made, and denies the first use of it. */
const NO_RIGHTS_INSIDE = /setting up [ug]id map|loopback: Failed RTM_|new namespace failed: Permission denied/;
const NO_MOUNTS = /Can't mount proc|Failed to make \/ slave|pivot_root/;

export function thisHost(): Host {
  return { sysctl, inContainer: CONTAINER_MARKS.some((mark) => existsSync(mark)) };
}

function sysctl(name: string): string | undefined {
  try {
    return readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The cause and cure, if bubblewrap's complaint is that the machine denied it something. */
export function explainDenial(complaint: string, host: Host): string | undefined {
  if (![NO_NAMESPACE, NO_RIGHTS_INSIDE, NO_MOUNTS].some((pattern) => pattern.test(complaint))) return undefined;
  const off = NO_NAMESPACE.test(complaint) && SWITCHES.find(([name]) => host.sysctl(name) === '0');
  const where = host.inContainer ? " on the container's host" : '';
  if (off) {
    return (
      `The kernel denies bubblewrap its namespaces, since ${off[0]} is 0. ` +
      `Run \`sudo sysctl -w ${off.join('=')}\`${where}, and put that setting in /etc/sysctl.d to keep it.`
    );
  }
  if (NO_RIGHTS_INSIDE.test(complaint) && host.sysctl('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return (
      'AppArmor denies bubblewrap its user namespace, as on Ubuntu 24.04 and later. ' +
      `Install the profile that allows it${where}: \`sudo cp "${shipped('examples', 'landgate-bwrap.apparmor')}" ` +
      '/etc/apparmor.d/landgate-bwrap && sudo apparmor_parser -r /etc/apparmor.d/landgate-bwrap`.'
    );
  }
  if (complaint.includes('ENOSPC')) {
    return (
      'No further user namespace may be made here: Landgate runs in a sandbox or container that forbids them, or ' +
      'user.max_user_namespaces is used up. Start Landgate outside that sandbox, or raise the limit with sysctl.'
    );
  }
  if (complaint.includes('does not support'))
    return 'This kernel has no user namespaces. Use one that is built with CONFIG_USER_NS.';
  if (host.inContainer) {
    return (
      'This container denies bubblewrap its user namespace or its mounts. With Docker, start it with `--security-opt ' +
      'seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, or run gates on a worker outside it.'
    );
  }
  return (
    'What Landgate runs under denies bubblewrap its user namespace or its mounts. Start it outside any chroot or ' +
    'sandbox, and in a systemd unit leave out RestrictNamespaces, SystemCallFilter, ProtectKernelTunables, ProtectKernelLogs and ProtectHostname.'
  );
}
