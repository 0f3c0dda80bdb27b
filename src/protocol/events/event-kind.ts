import { z } from 'zod';

/** One kind of event in the trail. */
export interface EventKind<Body extends z.ZodObject = z.ZodObject> {
  /** What has happened, and what the event's subject is. */
  meaning: string;
  subject: string;
  body: Body;
}

export function kind<Shape extends z.ZodRawShape>(
  meaning: string,
  subject: string,
  body: Shape,
): EventKind<z.ZodObject<Shape>> {
  return { meaning, subject, body: z.object(body) };
}

export const words = z.string();
export const project = z.string();
export const instance = z.string();
export const reason = z.string().nullish();
export const onBranch = { project, branch: z.string() };
