/** What is known of the chain up to and including one link. `waived`: a person waived the gate for that landing. */
export type LinkResult = 'untested' | 'running' | 'green' | 'red' | 'waived';

export interface Plan {
  /** How many links, from the head, land now in one ref update. */
  land: number;
  /** The link to refuse. Only the head is ever blamed: nothing is ahead of it to be in doubt. */
  blame: number | null;
  /** The links that ought to be running, most useful first. Any other run can be cancelled. */
  test: number[];
}

export function planChain(chain: LinkResult[], { batch, slots }: { batch: number; slots: number }): Plan {
  const land = landable(chain, batch);
  const red = chain.indexOf('red', land);
  const stops = stopsBetween(chain, land, red, batch);
  const needed = stops.filter((index) => chain[index] === 'untested' || chain[index] === 'running').slice(0, slots);
  if (red === -1) return { land, blame: null, test: needed };

  const lastGood = Math.max(land - 1, chain.lastIndexOf('green', red));
  const suspects = [lastGood, ...stops.filter((index) => index > lastGood), red];
  return { land, blame: red === 0 ? 0 : null, test: [...needed, ...splits(suspects, slots - needed.length)] };
}

/** A green covers at most `batch` links, and a waiver only its own. */
export function landable(chain: LinkResult[], batch: number): number {
  let count = 0;
  for (const [index, result] of chain.entries()) {
    const covers = result === 'green' ? batch : result === 'waived' ? 1 : 0;
    if (index - count < covers) count = index + 1;
  }
  return count;
}

/**
 * The links at which the chain has a result or needs one. None lies behind a red link: that link or one ahead of it
 * will leave, which changes every tree behind it.
 */
function stopsBetween(chain: LinkResult[], start: number, red: number, batch: number): number[] {
  const stops: number[] = [];
  for (let index = start; index < (red === -1 ? chain.length : red); index++) {
    const endsBatch = index - (stops.at(-1) ?? start - 1) === batch;
    const endsStretch = index === chain.length - 1 || chain[index + 1] === 'waived';
    if (chain[index] !== 'untested' || endsBatch || endsStretch) stops.push(index);
  }
  return stops;
}

/** Up to `count` links that cut the stretches between the given links into parts as short as can be. */
function splits(bounds: number[], count: number): number[] {
  const stretches = bounds.slice(1).map((end, index) => {
    const start = bounds[index] ?? end;
    return { start, length: end - start, parts: 1 };
  });
  for (let cut = 0; cut < count; cut++) {
    const widest = stretches.reduce((one, other) =>
      other.length / other.parts > one.length / one.parts ? other : one,
    );
    if (widest.parts < widest.length) widest.parts++;
  }
  return stretches.flatMap(({ start, length, parts }) =>
    Array.from({ length: parts - 1 }, (_, cut) => start + Math.floor(((cut + 1) * length) / parts)),
  );
}

/**
 * How many of its `wanted` new runs each branch may start. Each free slot goes to the branch that holds the fewest.
 * A tie goes to the earlier branch, so list first the one that has waited longest.
 */
export function shareSlots(branches: { running: number; wanted: number }[], free: number): number[] {
  const shares = branches.map((branch) => ({ ...branch, starts: 0 }));
  for (let slot = 0; slot < free; slot++) {
    const [neediest] = shares
      .filter(({ starts, wanted }) => starts < wanted)
      .sort((one, other) => one.running + one.starts - (other.running + other.starts));
    if (neediest) neediest.starts++;
  }
  return shares.map(({ starts }) => starts);
}
