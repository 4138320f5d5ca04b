import { vi } from "vitest";

/** As in a browser, its items are its own keys. */
class MemoryStorage {
  getItem(this: Record<string, string>, key: string) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }

  setItem(this: Record<string, string>, key: string, value: string) {
    this[key] = value;
  }

  removeItem(this: Record<string, string>, key: string) {
    delete this[key];
  }
}

/** Node has neither storage. */
export function emptyStorage(): void {
  vi.stubGlobal("localStorage", new MemoryStorage());
  vi.stubGlobal("sessionStorage", new MemoryStorage());
}
