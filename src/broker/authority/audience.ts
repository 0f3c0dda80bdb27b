import { type Business, type Instance, instanceNamed, peopleOf } from '../settings/business.js';
import { Refusal } from '../../protocol/refusal.js';
import { maySee, SEES_ALL, seesAllOf } from './sight.js';

/** Who hears of what concerns an agent: its owner, or else the people who see all that it sees. */
export function peopleBehind(business: Business, agent: string): string[] {
  const owner = business.instances.get(agent)?.owner;
  if (owner && !owner.left) return [owner.name];
  const seen = business.instances.get(agent) ?? SEES_ALL;
  return peopleOf(business).filter((person) => seesAllOf(instanceNamed(business, person), seen));
}

export function presentInstance(business: Business, name: string): Instance {
  const instance = instanceNamed(business, name);
  if (!instance.left) return instance;
  const [who, mend] = instance.owner
    ? [`${instance.owner.name}, who owns ${name},`, '--owner PERSON']
    : [name, '--back'];
  throw new Refusal('invalid-request', `${who} has left.`, {
    next: `Choose another instance, or have an administrator run: landgate instance set ${name} ${mend}`,
  });
}

/** For an instance that is to be given work in the project. */
export function instanceIn(business: Business, name: string, project: string): Instance {
  const instance = presentInstance(business, name);
  if (maySee(instance, project)) return instance;
  throw new Refusal('invalid-request', `${name} cannot see ${project}.`, {
    next: `Choose another instance, or have an administrator add ${project} to its limits.projects.`,
  });
}
