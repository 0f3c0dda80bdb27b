import { FOR_CLONING } from '../clean-environment.js';
import { type Forge, reachForge } from './reach-forge.js';

/** A bare clone that offers the forge's credential. */
export async function cloneForge(forge: Forge, gitDir: string): Promise<void> {
  const args = ['clone', '--quiet', '--bare', '--no-local', '--template=', '--', forge.url, gitDir];
  const { ok, said } = await reachForge(gitDir, forge, args, { env: FOR_CLONING });
  if (!ok) throw new Error(said);
}
