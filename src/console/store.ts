import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside the component tree. Components that `use` it render again when it is set. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    this.current = value;
    for (const listener of this.listeners) listener();
  }

  use(): Value {
    const [, setSeen] = useState(this.current);
    useLayoutEffect(() => {
      const listener = (): void => setSeen(() => this.current);
      this.listeners.add(listener);
      listener();
      return () => void this.listeners.delete(listener);
    }, [this]);
    return this.current;
  }
}

/** A store that outlives the page. */
export class SavedStore<Value> extends Store<Value> {
  private readonly key: string;

  constructor(name: string, initial: Value) {
    const key = `landgate.${name}`;
    const read = (): Value => JSON.parse(localStorage.getItem(key) ?? 'null') ?? initial;
    super(read());
    this.key = key;
    addEventListener('storage', (event) => {
      if (event.key === key) super.set(read());
    });
  }

  override set(value: Value): void {
    localStorage.setItem(this.key, JSON.stringify(value));
    super.set(value);
  }
}

/** A saved store for each person, since several may use one browser. */
export class PersonalStores<Value> {
  private readonly stores = new Map<string, SavedStore<Value>>();

  constructor(
    private readonly name: string,
    private readonly initial: Value,
  ) {}

  of(person: string): SavedStore<Value> {
    const store = this.stores.get(person) ?? new SavedStore(`${this.name}.${person}`, this.initial);
    this.stores.set(person, store);
    return store;
  }
}
