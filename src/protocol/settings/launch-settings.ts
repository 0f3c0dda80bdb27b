import { z } from 'zod';
import { name, path } from '../fields.js';

const word = z.string().refine((value) => !value.includes('\0'), 'expected no NUL character');
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'expected a variable name');
const hostPath = path.regex(/^(\/|~\/)/, 'expected a path that starts with / or ~/');

const variableSource = z.union(
  [word, z.strictObject({ fromEnv: variable }), z.strictObject({ fromFile: hostPath })],
  'expected text, {"fromEnv": NAME} or {"fromFile": PATH}',
);

const variables = z.record(variable, variableSource);

/** The fields of an instance that say how it is run. */
export const programFields = {
  command: z
    .union([word.regex(/\S/, 'expected a command'), z.array(word).min(1)], 'expected a command, or a list of its words')
    .optional()
    .describe('What a run starts: a shell command, or a program and its arguments'),
  wake: z.boolean().optional().describe('A waiting message launches the instance'),
  project: name.optional().describe('The project in whose workspace its runs start'),
  env: variables.optional().describe('Variables for its runs'),
};

export const launchSettings = z
  .strictObject({
    instances: z.array(name).describe('The instances that may be launched'),
    env: variables.default({}).describe('Variables for every run, such as the key of a model'),
    credentials: variables.default({}).describe('Variables that a run gets only if its role names them'),
    apiHosts: z
      .array(
        z
          .string()
          .toLowerCase()
          .regex(/^([a-zA-Z0-9.-]+|\[[0-9a-fA-F:]+\])(:[1-9]\d{0,4})?$/, 'expected HOST or HOST:PORT'),
      )
      .default([])
      .describe('What an api-only role may reach; the port is 443 unless given'),
    apiProxy: variableSource.optional().describe('The URL of a proxy through which this machine reaches apiHosts'),
    readPaths: z.array(hostPath).default([]).describe('Further host folders that the sandbox may read'),
    sandbox: z.enum(['bwrap', 'none']).default('bwrap'),
    wakesPerHour: z.int().min(1).max(3600).default(20).describe('For each instance'),
    timeoutSeconds: z.number().positive().max(604_800).default(14_400),
  })
  .describe('Which agents the service may start, and what their runs get');

export type LaunchSettings = z.output<typeof launchSettings>;
export type VariableSource = z.output<typeof variableSource>;
