import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../protocol/client.js';
import { type Checkout, type CheckoutIdentity, readCredential, writeCredential } from './checkout-identity.js';

/** A token that only makes new coders of one project. Its `instance` is the person who will own them. */
export type AttachKey = CheckoutIdentity;

/** Every worktree of the repository can read it. */
function keyFile({ commonDir }: Checkout): string {
  return join(commonDir, 'landgate-attach-key');
}

export function readAttachKey(checkout: Checkout): AttachKey | undefined {
  return readCredential(keyFile(checkout));
}

/** `call` is a person's. A key that is there stays while it works. */
export async function leaveAttachKey(
  call: Call,
  checkout: Checkout,
  { url, project }: Pick<AttachKey, 'url' | 'project'>,
): Promise<void> {
  const held = readAttachKey(checkout)?.token;
  const { instance, token } = await call('create_attach_key', { project, checkout: checkout.root, held });
  writeCredential(keyFile(checkout), { url, project, instance, token });
}

export function removeAttachKey(checkout: Checkout): void {
  rmSync(keyFile(checkout), { force: true });
}
