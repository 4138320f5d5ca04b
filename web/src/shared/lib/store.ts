import { useSyncExternalStore } from "react";

/** One value that lives outside React, and that components can follow. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(private value: Value) {}

  get = (): Value => this.value;

  set = (value: Value): void => {
    this.value = value;
    for (const listener of this.listeners) listener();
  };

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A store that this browser keeps across reloads. `read` turns anything saved into a value. */
export function remembered<Value>(name: string, read: (saved: unknown) => Value): Store<Value> {
  const key = `dalang.${name}`;
  const store = new Store(read(load(key)));
  store.subscribe(() => localStorage.setItem(key, JSON.stringify(store.get())));
  return store;
}

function load(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** `value` if it is one of `allowed`, else the first of them. */
export function oneOf<const Value>(allowed: readonly [Value, ...Value[]], value: unknown): Value {
  return allowed.find((candidate) => candidate === value) ?? allowed[0];
}
