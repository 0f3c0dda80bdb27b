/** The step at which a gate run failed, and its job if it has one: "test", or "test of job api". */
export function failedPart({ failedStep, job }: { failedStep: string | null; job?: string | null }): string {
  return job ? `${failedStep} of job ${job}` : String(failedStep);
}
