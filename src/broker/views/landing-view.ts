import type { LandingView } from '../../protocol/views.js';
import type { Landing } from '../landing/landings.js';

export function landingView({ id, seq: _seq, queuedSeq: _queued, endedSeq: _ended, ...view }: Landing): LandingView {
  return { landing: id, ...view };
}
