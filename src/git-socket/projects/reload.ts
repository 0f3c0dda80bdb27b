import { isDeepStrictEqual } from 'node:util';
import { recallFormerSight } from '../../broker/authority/former-sight.js';
import { revokeOrphanedTokens } from '../../broker/authority/tokens.js';
import { recordRules } from '../../broker/rules/rule-book.js';
import { type BusinessTexts, businessFrom, readBusinessTexts } from '../../broker/settings/business-file.js';
import { recordBusiness, recordBusinessProblem } from '../../broker/settings/business-record.js';
import type { Business } from '../../broker/settings/business.js';
import { storedProtection } from '../../broker/settings/projects.js';
import { hasProtectionOf } from '../../broker/settings/protection.js';
import type { Broker } from '../../broker/store/broker.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
import { SERVICE } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Log } from '../repository/log.js';

/** A project keeps its recorded `protect` list until that has been changed under its lock, and a new one is left out. */
function projectsInForce(broker: Broker, { file }: Business): Business['projects'] {
  const projects: Business['projects'] = new Map();
  for (const [name, settings] of Object.entries(file.projects)) {
    const stored = storedProtection(broker, name);
    if (!stored) continue;
    projects.set(name, hasProtectionOf(settings, stored) ? settings : { ...settings, protect: stored.protect });
  }
  return projects;
}

/** Keeps the business file on disk in force. It takes no lock and runs no git, so no project can hold it up. */
export class Reloader {
  /** Who made the last edit. */
  #editor = SERVICE;
  /** The texts of the business and role files as they were last tried. */
  #seen: BusinessTexts | undefined;
  readonly #broker: Broker;
  readonly #log: Log;

  constructor(broker: Broker, log: Log) {
    this.#broker = broker;
    this.#log = log;
  }

  /** Returns whether a changed file came into force. A bad one leaves the last good one. */
  reload(actor: string): boolean {
    try {
      const texts = readBusinessTexts(this.#broker.home);
      if (isDeepStrictEqual(texts, this.#seen)) return false;
      this.#seen = texts;
      const business = businessFrom(texts);
      this.#editor = actor;
      this.#putInForce(business, () => {});
      this.#broker.businessProblem = undefined;
      return true;
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'invalid-business') {
        this.#seen = undefined;
        throw error;
      }
      // A file that cannot be read may come back as it was, and must then be tried again.
      if (error.fields.unreadable) this.#seen = undefined;
      this.refuse(error);
      return false;
    }
  }

  /** Records a project's new protection, and with it the part of the file that waited for that. */
  complete(protect: (editor: string) => void): void {
    this.#putInForce(this.#broker.business, protect);
  }

  refuse(problem: Refusal): void {
    if (problem.message !== this.#broker.businessProblem?.message)
      this.#log.warn({ problem: problem.message }, 'the business file was refused');
    recordBusinessProblem(this.#broker, problem);
  }

  #putInForce(business: Business, first: (editor: string) => void): void {
    const broker = this.#broker;
    const before = broker.business;
    try {
      broker.atomically(() => {
        first(this.#editor);
        broker.business = { ...business, projects: projectsInForce(broker, business) };
        recordBusiness(broker, broker.business, this.#editor);
        recallFormerSight(broker);
        recordRules(broker, this.#editor);
        revokeOrphanedTokens(broker, this.#editor);
        advanceOpenTasks(broker);
      });
    } catch (error) {
      broker.business = before;
      throw error;
    }
  }
}
