import type Database from 'better-sqlite3';
import type { Home } from '../../protocol/home.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { TipOwners } from '../reviews/owner-rules.js';
import type { Business } from '../settings/business.js';
import { Changes } from './changes.js';

/** Columns that hold JSON, which rows are given parsed. */
const JSON_COLUMNS = new Set([
  'about',
  'comments',
  'inputs',
  'intent',
  'joins',
  'combined',
  'options',
  'protect',
  'refusal',
  'stepNames',
  'steps',
]);

function parseRow<Row>(row: unknown): Row {
  const fields = row as Record<string, unknown>;
  for (const column in fields) {
    const value = fields[column];
    if (typeof value === 'string' && JSON_COLUMNS.has(column)) fields[column] = JSON.parse(value);
  }
  return fields as Row;
}

function toColumn(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  if (value === undefined || value === null) return null;
  return typeof value === 'object' && !Buffer.isBuffer(value) ? JSON.stringify(value) : value;
}

/** How SQLite gives back a boolean. */
export type Flag = 0 | 1;

export function now(): string {
  return new Date().toISOString();
}

/** The record and the business file in force. Each concept is a file of functions over this. */
export class Broker {
  readonly home: Home;
  readonly database: Database.Database;
  readonly changes = new Changes();
  /** By PROJECT:BRANCH. It is brought up to date whenever the project's lock is taken. */
  readonly tipOwners = new Map<string, TipOwners>();
  business: Business;
  /** Why the file on disk is not the one in force. */
  businessProblem: Refusal | undefined;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #transaction: (work: () => unknown) => unknown;

  constructor(home: Home, business: Business, database: Database.Database) {
    this.home = home;
    this.business = business;
    this.database = database;
    this.#transaction = this.database.transaction((work: () => unknown) => work());
  }

  one<Row>(sql: string, ...values: unknown[]): Row | undefined {
    const row = this.#prepare(sql).get(values.map(toColumn));
    return row === undefined ? undefined : parseRow(row);
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepare(sql)
      .all(values.map(toColumn))
      .map(parseRow<Row>);
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.#prepare(sql).pluck().all(values.map(toColumn)) as Value[];
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.#prepare(sql).run(values.map(toColumn)).changes;
  }

  insert<Row>(table: string, fields: Partial<Record<keyof Row & string, unknown>>): Row {
    const columns = Object.keys(fields).map((column) => `"${column}"`);
    const sql = `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()}) RETURNING *`;
    return this.all<Row>(sql, ...Object.values(fields))[0] as Row;
  }

  /** Changes the row that has this id. */
  update<Row>(table: string, id: string, fields: Partial<Record<keyof Row & string, unknown>>): Row {
    const columns = Object.keys(fields).map((column) => `"${column}" = ?`);
    const sql = `UPDATE ${table} SET ${columns.join()} WHERE id = ? RETURNING *`;
    return this.all<Row>(sql, ...Object.values(fields), id)[0] as Row;
  }

  /** All of the work is stored, or none of it. It cannot be asynchronous. */
  atomically<Result>(work: () => Result): Result {
    return this.#transaction(work) as Result;
  }

  close(): void {
    this.database.close();
  }

  #prepare(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
