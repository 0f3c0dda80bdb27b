import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { OperationName, Request } from '../../protocol/client.js';
import { command } from '../command.js';
import { parseJsonObject } from '../json-input.js';
import { printJson, show, table } from '../output.js';
import { call } from '../service.js';

async function listOperations(): Promise<void> {
  const { operations } = await import('../../protocol/operations/operations.js');
  const listed = Object.entries(operations).map(([name, { description, input }]) => ({
    name,
    description,
    fields: Object.keys(input.shape),
  }));
  show({ operations: listed }, () => table(listed.map(({ name, fields }) => [name, fields.join(', ')])));
}

async function callOperation(
  operation: string | undefined,
  json = '{}',
  options: { idempotencyKey?: string },
  self: Command,
): Promise<void> {
  if (operation === undefined) return listOperations();
  if (!/^\w+$/.test(operation)) self.error(`error: '${operation}' is not the name of an operation`);
  const input = parseJsonObject(json === '-' ? await buffer(process.stdin) : Buffer.from(json), 'The input');
  printJson(await call(operation as OperationName, input as Request<OperationName>, options));
}

export function register(program: Command): void {
  command(
    program,
    'call [operation] [json]',
    'Call any operation with a JSON input (- reads standard input), or list them',
    `call show_task '{"task": "T-1"}'`,
  )
    .option('--idempotency-key <key>', 'a repeat with the same key returns the first answer')
    .action(callOperation);
}
