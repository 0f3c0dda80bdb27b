const DAY_MS = 86_400_000;
/** In every time zone, each day starts at a multiple of this. */
const QUARTER_HOUR_MS = 900_000;

interface Calendar {
  /** Such as 2030-01-31. */
  dayOf(time: number): string;
  startOf(day: string): number;
}

const dayInUtc = (time: number): string => new Date(time).toISOString().slice(0, 10);

export function calendarAtOffset(minutes: number): Calendar {
  const offset = minutes * 60_000;
  return { dayOf: (time) => dayInUtc(time + offset), startOf: (day) => Date.parse(day) - offset };
}

/** Its days follow daylight saving, so one may have 23 or 25 hours, and need not start at midnight. */
export function calendarIn(timeZone: string): Calendar {
  const format = new Intl.DateTimeFormat('en', { timeZone, year: 'numeric', month: '2-digit', day: '2-digit' });
  function dayOf(time: number): string {
    const { year, month, day } = Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
    return `${year}-${month}-${day}`;
  }
  function startOf(day: string): number {
    let time = Date.parse(day) - DAY_MS;
    while (dayOf(time) < day) time += QUARTER_HOUR_MS;
    return time;
  }
  return { dayOf, startOf };
}

/** Today and the days before it, oldest first. */
export function lastDays(calendar: Calendar, count: number): string[] {
  const today = Date.parse(calendar.dayOf(Date.now()));
  return Array.from({ length: count }, (_, index) => dayInUtc(today - (count - 1 - index) * DAY_MS));
}
