import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { explainDenial } from '../../src/sandbox/denials.js';

const DENIED = 'bwrap: No permissions to create new namespace, likely because the kernel does not allow it.';
const UID_MAP = 'bwrap: setting up uid map: Permission denied';
const UBUNTU = { 'kernel.apparmor_restrict_unprivileged_userns': '1', 'kernel.unprivileged_userns_clone': '1' };

function explained(complaint: string, settings: Record<string, string>, inContainer = false) {
  return explainDenial(complaint, { sysctl: (name) => settings[name], inContainer });
}

test.each([
  [UID_MAP, UBUNTU, false, /^AppArmor.*apparmor_parser -r/],
  ['bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted', UBUNTU, false, /^AppArmor/],
  [DENIED, { 'kernel.unprivileged_userns_clone': '0' }, false, /sysctl -w kernel.unprivileged_userns_clone=1`,/],
  [DENIED, { ...UBUNTU, 'user.max_user_namespaces': '0' }, true, /max_user_namespaces=15000` on the container's host/],
  [DENIED, UBUNTU, true, /^This container.*seccomp=unconfined/],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", {}, true, /systempaths=unconfined/],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", UBUNTU, false, /ProtectKernelTunables/],
  [UID_MAP, {}, false, /chroot/],
  [
    'bwrap: Creating new namespace failed, likely because the kernel does not support user namespaces.',
    {},
    false,
    /CONFIG_USER_NS/,
  ],
])('%s, with %j and container %s, has its own cure', (complaint, settings, inContainer, cure) => {
  expect(explained(complaint, settings, inContainer)).toMatch(cure);
});

test('the profile that the cure names is shipped', () => {
  expect(existsSync(/sudo cp "(.*)"/.exec(explained(UID_MAP, UBUNTU) ?? '')?.[1] ?? '')).toBe(true);
});

test('a failure that is no denial is not blamed on the machine', () => {
  expect(explained("bwrap: Can't find source path /sdk: No such file or directory", UBUNTU, true)).toBeUndefined();
});
