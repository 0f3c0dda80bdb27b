import type Database from 'better-sqlite3';
import type { StoredEvent } from '../../broker/store/trail.js';
import { changedPaths } from '../../git/changed-paths.js';
import { findCommit } from '../../git/find-commits.js';
import type { Event } from '../../protocol/events/events.js';
import { ruleOf } from '../../protocol/ids.js';
import { unexplained } from '../../protocol/verification.js';
import { faultInApproval, faultInLanding, type Grounds, needsPaths, type RuleApproval } from './check-policy.js';
import { PolicyHistory } from './policy-history.js';
import type { BranchHistory } from './replay.js';

type Heard<Name extends Event['kind']> = Extract<Event, { kind: Name }>;

const HEARD =
  /^(rules?\.\w+|business\.changed|project\.removed|task\.opened|decision\.(resolved|waived)|landing\.landed)$/;

/** Holds each rule's approval, and each landing, against the policy that the trail gives for its time. */
export class PolicyReplay {
  readonly #history = new PolicyHistory();
  /** The branch of each task. */
  readonly #aims = new Map<string | null, string>();
  readonly #approvals = new Map<string | null, RuleApproval>();
  readonly #waived = new Set<string | null>();
  /** When each landing was queued, and each gate run ended. */
  readonly #times = new Map<string | null, number>();
  readonly #grounds = new Map<string | null, Grounds>();

  hear(stored: StoredEvent): void {
    if (stored.kind === 'landing.queued' || stored.kind === 'gate.ended') this.#times.set(stored.subject, stored.seq);
    if (!HEARD.test(stored.kind)) return;
    const event = { ...stored, body: JSON.parse(stored.body) } as Event;
    this.#history.hear(event);
    if ('waiveGate' in event.body && event.body.waiveGate) this.#waived.add(event.subject);
    if (event.kind === 'task.opened') this.#aims.set(event.subject, event.body.into);
    if (event.kind === 'decision.resolved') this.#resolved(event);
    if (event.kind === 'landing.landed') this.#landed(event);
  }

  #resolved({ seq, actor, subject, body }: Heard<'decision.resolved'>): void {
    const name = ruleOf(actor);
    if (!name) return;
    const [policy] = this.#history.since(seq, body.project ?? '', this.#aims.get(body.task ?? '') ?? '');
    const problem = faultInApproval(name, body, policy);
    if (problem) unexplained('trail', `In event ${seq} ${actor} approves ${subject}, but ${problem}.`, { seq });
    if (body.facts) this.#approvals.set(subject, { name, facts: body.facts });
  }

  #landed({ subject, body: { project, branch, decision, run, jobRuns = [] } }: Heard<'landing.landed'>): void {
    // The last check came after all of these.
    const ready = Math.max(...[subject, run, ...jobRuns].map((id) => this.#times.get(id) ?? 0));
    const policies = this.#history.since(ready, project, branch);
    if (!policies.every((policy) => policy !== undefined)) return;
    this.#grounds.set(subject, { policies, byRule: this.#approvals.get(decision), waived: this.#waived.has(decision) });
  }

  /** The service asks a table whether a rule is on. A home that never had a rule may be too old to have that table. */
  checkRules(database: Database.Database): void {
    if (!this.#history.hasHadRules()) return;
    const sql = "SELECT project, name, text, setBy FROM rule_standing WHERE state = 'on'";
    const rows = database.prepare<[], Record<'project' | 'name' | 'text' | 'setBy', string>>(sql).all();
    for (const { project, name, text, setBy } of rows) {
      const told = this.#history.standingOf(project, JSON.parse(text));
      if (told.state === 'on' && told.setBy === setBy) continue;
      const message = `The rule ${name} of ${project} is in force for ${setBy} in the record, and not in the trail.`;
      unexplained('record', message, { project });
    }
  }

  async checkLandings(gitDir: string, { project, branch, landings }: BranchHistory): Promise<void> {
    for (const { seq, landing, commit, onto, runs, reconciled } of landings) {
      const grounds = this.#grounds.get(landing);
      if (!grounds || !onto || reconciled || !needsPaths(grounds, runs)) continue;
      // A person may since have accepted a history that leaves it out.
      if (!(await findCommit(gitDir, commit))) continue;
      const problem = faultInLanding(grounds, runs, (await changedPaths(gitDir, onto, commit)).paths);
      if (!problem) continue;
      const message = `${landing} put ${commit} on ${branch} of ${project}, but ${problem}.`;
      unexplained('landing', message, { seq, project, branch, commit });
    }
  }
}
