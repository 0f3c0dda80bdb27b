import type { Event, EventName } from '../../protocol/events/events.js';
import type { GateRunId } from '../../protocol/ids.js';
import { unexplained } from '../../protocol/verification.js';

type Heard<Name extends EventName> = Extract<Event, { kind: Name }> & { subject: string };

export interface TrailQuarantine {
  seq: number;
  by: string;
  project: string;
  job: string | null;
  step: string;
  test: string;
  reason: string;
  until: string;
  lifted: boolean;
}

/** Works out from the trail which quarantines there were, and which gate runs passed only by them. */
export class QuarantineReplay {
  readonly all = new Map<number, TrailQuarantine>();
  readonly reliedOn = new Map<string, TrailQuarantine[]>();
  /** When each landing joined the queue, and when each gate run of `reliedOn` ended. */
  readonly #times = new Map<string, string>();

  readonly listeners = {
    'test.quarantined': ({ seq, actor, body }: Heard<'test.quarantined'>): unknown =>
      this.all.set(seq, { ...body, seq, by: actor, lifted: false }),
    'test.lifted': (event: Heard<'test.lifted'>): void => {
      this.#named(event.body.quarantine, event).lifted = true;
    },
    'test.excused': (event: Heard<'test.excused'>): void => {
      const quarantines = event.body.quarantines.map((quarantine) => this.#named(quarantine, event));
      this.reliedOn.set(event.subject, quarantines);
      this.#times.set(event.subject, event.at);
    },
    'landing.queued': ({ subject, at }: Heard<'landing.queued'>): unknown => this.#times.set(subject, at),
  };

  /**
   * The quarantines on which a landing rests, or `fault` for one that had ended. The event of a landing can come long
   * after its move, as after a crash, so an end date is held only against the times that are known to precede the move.
   */
  behind(landing: string, runs: GateRunId[], fault: (problem: string) => never): TrailQuarantine[] {
    const times = [landing, ...runs].map((id) => this.#times.get(id) ?? '');
    return runs.flatMap((run) => {
      const quarantines = this.reliedOn.get(run) ?? [];
      const ended = quarantines.find(({ lifted, until }) => lifted || times.some((time) => time >= until));
      return ended ? fault(`${run} passed only by the quarantine of event ${ended.seq}, which had ended`) : quarantines;
    });
  }

  #named(quarantine: number, { seq, body }: Heard<'test.lifted' | 'test.excused'>): TrailQuarantine {
    const found = this.all.get(quarantine);
    if (found?.project === body.project) return found;
    return unexplained('trail', `Event ${seq} names a quarantine that event ${quarantine} did not begin.`, { seq });
  }
}
