import { onTestFinished } from 'vitest';

/** Changes a table of limits for the services in this process, until the test ends or calls what this returns. */
export function setLimits<Table extends object>(table: Table, values: Partial<Record<keyof Table, number>>) {
  const before = { ...table };
  const reset = () => void Object.assign(table, before);
  Object.assign(table, values);
  onTestFinished(reset);
  return reset;
}
