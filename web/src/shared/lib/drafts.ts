/** Where this browser keeps what was typed and not sent. */
import { queryClient, SESSION_KEY } from "../api/cache";
import type { Schemas } from "../api/client";

/** Text by the name of its field. */
export type Draft = Record<string, string>;

const PREFIX = "dalang.draft.";
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
// A tab's own copy comes first, so that two tabs can write two tasks. The other outlives the tab.
const PLACES = ["sessionStorage", "localStorage"] as const;

/** An end user sees only their own text. An admin may come back by a link or by a password. */
function keyOf(name: string): string {
  const session = queryClient.getQueryData<Schemas["AuthStatus"]>(SESSION_KEY);
  return PREFIX + JSON.stringify([session?.is_admin || session?.name || null, name]);
}

/** Storage may be full, switched off or hold nonsense, and none of that may stop the typing. */
function inEachPlace<Result>(act: (storage: Storage) => Result): Result[] {
  return PLACES.flatMap((place) => {
    try {
      return [act(window[place])];
    } catch {
      return [];
    }
  });
}

function read(storage: Storage, key: string): Draft | undefined {
  const saved = JSON.parse(storage.getItem(key) ?? "null") as { at: number; draft: Draft } | null;
  return saved && Date.now() - saved.at < KEPT_MS ? saved.draft : undefined;
}

export function readDraft(name: string): Draft {
  return inEachPlace((storage) => read(storage, keyOf(name))).find(Boolean) ?? {};
}

export function keepDraft(name: string, draft: Draft): void {
  const saved = JSON.stringify({ at: Date.now(), draft });
  inEachPlace((storage) => storage.setItem(keyOf(name), saved));
}

/** Text that differs from `draft` stays: it was typed since, or in another tab. */
export function dropDraft(name: string, draft = readDraft(name)): void {
  const key = keyOf(name);
  inEachPlace((storage) => {
    if (JSON.stringify(read(storage, key)) === JSON.stringify(draft)) storage.removeItem(key);
  });
}

function dropEach(isDue: (storage: Storage, key: string) => boolean): void {
  inEachPlace((storage) => {
    for (const key of Object.keys(storage))
      if (key.startsWith(PREFIX) && isDue(storage, key)) storage.removeItem(key);
  });
}

export const dropAllDrafts = (): void => dropEach(() => true);

dropEach((storage, key) => !read(storage, key));
