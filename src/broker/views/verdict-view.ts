import type { VerdictView } from '../../protocol/views.js';
import type { Verdict } from '../reviews/verdicts.js';

export function verdictView({ seq: _seq, task: _task, lapsed, ...view }: Verdict): VerdictView {
  return { ...view, lapsed: !!lapsed };
}
