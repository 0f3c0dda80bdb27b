export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

export function since(time: string): string {
  return duration(Math.max(0, Date.now() - Date.parse(time)) / 1000);
}

export function ago(time: string): string {
  return `${since(time)} ago`;
}
