/** One second after the first failure in a row, then twice as long each time, and never longer than between polls. */
export function secondsUntilNextAttempt(failures: number, pollSeconds: number): number {
  return failures === 0 ? pollSeconds : Math.min(2 ** (failures - 1), pollSeconds);
}
