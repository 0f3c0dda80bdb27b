import { useEffect, useMemo, useState } from 'preact/hooks';
import type { OperationName, Output, Request } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { route } from '../route.js';
import { useOutages } from '../viewer.js';
import { call } from './call.js';
import { refresh, revision } from './live.js';

export interface Query<Data> {
  data?: Data;
  error?: Error;
}

/** One read at a time: changes that arrive during it lead to one more read after it. */
class Reader<Data> {
  result: Query<Data> = {};
  readonly stop = new AbortController();
  private reading = false;
  private outdated = false;
  /** A refusal goes into the trail, so asking again on every new event would never end. */
  refused = false;

  constructor(
    private readonly load: (signal: AbortSignal) => Promise<Data>,
    private readonly show: (result: Query<Data>) => void,
  ) {}

  async read(): Promise<void> {
    this.outdated = true;
    if (this.reading) return;
    this.reading = true;
    while (this.outdated && !this.stop.signal.aborted && !this.refused) {
      this.outdated = false;
      this.result = await this.load(this.stop.signal).then(
        (data) => ({ data }),
        (error) => ({ data: this.result.data, error }),
      );
      const { error } = this.result;
      this.refused = error instanceof Refusal && error.code !== 'project-busy';
      if (!this.stop.signal.aborted) this.show(this.result);
    }
    this.reading = false;
  }
}

/** The result of `load`, read again whenever the record changes. `key` names what is read. */
function useLive<Data>(key: string, load: (signal: AbortSignal) => Promise<Data>): Query<Data> {
  const [, show] = useState<Query<Data>>({});
  const reader = useMemo(() => new Reader(load, show), [key]);
  const seen = revision.use();
  useEffect(() => () => reader.stop.abort(), [reader]);
  const outages = useOutages().length;
  useEffect(() => {
    reader.refused = false;
  }, [outages]);
  useEffect(() => void reader.read(), [reader, seen, outages]);
  return reader.result;
}

/** The live answer of a reading operation. With a null input nothing is asked. */
export function useQuery<Name extends OperationName>(
  operation: Name,
  input: Request<Name> | null,
): Query<Output<Name>> {
  return useLive(JSON.stringify([operation, input]), async (signal) =>
    input ? call(operation, input, signal) : undefined,
  ) as Query<Output<Name>>;
}

interface Paged<Item> extends Query<Item[]> {
  /** Present while there are older items. */
  more?: () => void;
}

/** A live list that grows by a page at a time, and is as long again after Back. */
export function usePaged<Item>(
  key: string,
  load: (cursor: string | null, signal: AbortSignal) => Promise<{ items: Item[]; cursor: string | null }>,
): Paged<Item> {
  const { lists } = route.value.place;
  const wanted = useMemo(() => lists.get(key) ?? { pages: 1 }, [key]);
  const { data, error } = useLive(key, async (signal) => {
    let { items, cursor } = await load(null, signal);
    for (let page = 1; page < wanted.pages && cursor; page++) {
      const next = await load(cursor, signal);
      items = items.concat(next.items);
      cursor = next.cursor;
    }
    return { items, cursor };
  });
  const more = (): void => {
    wanted.pages++;
    lists.set(key, wanted);
    refresh();
  };
  return { data: data?.items, error, more: data?.cursor ? more : undefined };
}
