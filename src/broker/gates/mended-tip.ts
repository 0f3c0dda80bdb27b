import type { GateRunId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';

/**
 * Of a row of `gate_runs` as `runs`, and its row of `branches`: the failure was the tip's, and the tip is no longer
 * known to fail that job. The branch may still be red for another. A failure of the plain steps lasts as long as its tip.
 */
export const TIP_IS_MENDED = `runs.tipRed AND NOT (branches.redTip AND (
  (runs.job IS NULL AND runs.base = branches.tip) OR EXISTS (
    SELECT 1 FROM red_tip_runs CROSS JOIN gate_runs AS red ON red.id = red_tip_runs.run
    WHERE red.project = runs.project AND red.branch = runs.branch AND red.job IS runs.job)))`;

/** Whether the gate run failed for a fault of the tip that has since gone. */
export function tipIsMendedFor(broker: Broker, run: GateRunId): boolean {
  const sql = `SELECT 1 FROM gate_runs AS runs JOIN branches USING (project, branch) WHERE id = ? AND ${TIP_IS_MENDED}`;
  return !!broker.one(sql, run);
}
