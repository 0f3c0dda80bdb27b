import { Refusal } from '../protocol/refusal.js';

const REDIS_VARIABLE = 'LANDGATE_REDIS_URL';

/** The URL may hold a password, so no message repeats it. */
export function checkedRedisUrl(given: string): string {
  const url = given.trim();
  if (/^rediss?:\/\/./.test(url) && URL.canParse(url)) return url;
  throw new Refusal('invalid-request', 'The URL of Redis must start with redis:// or rediss:// and name a host.', {
    next: `Set ${REDIS_VARIABLE} to one such as redis://:PASSWORD@redis.example.com:6379/0`,
  });
}

export function serviceRedisUrl(): string {
  const given = process.env[REDIS_VARIABLE];
  if (given) return checkedRedisUrl(given);
  throw new Error(`The gate runs on workers, and ${REDIS_VARIABLE} is not set for the service.`);
}
