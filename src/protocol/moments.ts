import { z } from 'zod';

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const SPAN = /^(\d{1,4})([mhdw])$/;

/** A day, a time with its zone, or a span from now. */
export const moment = z.union([z.iso.date(), z.iso.datetime({ offset: true }), z.string().regex(SPAN)], {
  error: 'expected a day such as 2030-01-31, a time such as 2030-01-31T18:00:00Z, or a span such as 12h, 3d or 2w',
});

function timeOf(given: string, direction: 1 | -1, timeOfDay: string): string {
  const [, count, unit] = SPAN.exec(given) ?? [];
  if (unit)
    return new Date(Date.now() + direction * Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]).toISOString();
  return new Date(given.includes('T') ? given : `${given}T${timeOfDay}Z`).toISOString();
}

/** A span reaches back, and a day counts from its start in UTC. */
export function startOf(given: string): string {
  return timeOf(given, -1, '00:00:00.000');
}

/** A span reaches back, and a day counts up to its end in UTC. */
export function pastEndOf(given: string): string {
  return timeOf(given, -1, '23:59:59.999');
}

/** A span reaches ahead, and a day counts up to its end in UTC. */
export function endOf(given: string): string {
  return timeOf(given, 1, '23:59:59.999');
}
