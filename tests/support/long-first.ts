import { readFileSync } from 'node:fs';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Sandboxes are slow to make, and a test that sets its own time limit expects to take long. */
function isLong({ moduleId }: TestSpecification): boolean {
  return moduleId.endsWith('.sandbox.test.ts') || /^}, [\d_]+\);$/m.test(readFileSync(moduleId, 'utf8'));
}

/** In a fresh checkout vitest goes by the size of a file, and a short file with a long test would end the run alone. */
export class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    // A worker is kept only while the next file is of its project, so the projects stay apart.
    return (await super.sort(files)).toSorted(
      (one, other) => one.project.name.localeCompare(other.project.name) || +isLong(other) - +isLong(one),
    );
  }
}
