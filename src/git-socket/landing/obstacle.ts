import { firstBytes } from '../../protocol/first-bytes.js';
import { CUTS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';

const NAMED_PATHS = 20;

/** Why a change cannot land as it is. A landing gives it as a refusal, and a submit as a warning. */
export interface Obstacle {
  code: RefusalCode;
  /** What the change does, as a sentence without its subject and its paths: "conflicts with main in". */
  does: string;
  paths: string[];
  next?: string;
}

export interface Told {
  message: string;
  paths: string[];
  /** How many there are before the cut. */
  pathCount: number;
}

function shortened(path: string): string {
  const start = firstBytes(path, CUTS.listedPathBytes);
  return start === path ? path : `${start}…`;
}

/** The obstacle in words and fields that stay small, however many and long its paths are. */
export function tell(subject: string, { does, paths: all }: Obstacle): Told {
  const paths = all.slice(0, CUTS.listedPaths).map(shortened);
  const named = paths.slice(0, NAMED_PATHS);
  const more = all.length > named.length ? ` and ${all.length - named.length} more` : '';
  return {
    message: `${[subject, does, named.join(', ') + more].filter(Boolean).join(' ')}.`,
    paths,
    pathCount: all.length,
  };
}

export function refusalFor(subject: string, obstacle: Obstacle): Refusal {
  const { message, ...fields } = tell(subject, obstacle);
  return new Refusal(obstacle.code, message, { ...fields, next: obstacle.next });
}
