/** Where this browser keeps what was typed and not sent. */
import { queryClient, sessionQuery } from "../api/cache";

/** Text by the name of its field. */
export type Draft = Record<string, string>;

interface Saved {
  at: number;
  draft: Draft;
}

const PREFIX = "dalang.draft.";
export const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
export const MOST_DRAFTS = 200;
/** In all. It leaves room for the page's other things in the smallest storage, Safari's. */
export const MOST_CHARACTERS = 2_000_000;
// A tab's own copy comes first, so that two tabs can write two tasks. The other outlives the tab.
const PLACES = ["sessionStorage", "localStorage"] as const;

/** How the keys of the signed-in person's drafts begin. */
export function ownPrefix(): string {
  const session = queryClient.getQueryData(sessionQuery.queryKey);
  return `${PREFIX}${JSON.stringify(session?.name ?? null)}.`;
}

/** Storage may be full or switched off, and neither may stop the typing. */
function inEachPlace<Result>(act: (storage: Storage) => Result): Result[] {
  return PLACES.flatMap((place) => {
    try {
      return [act(globalThis[place])];
    } catch {
      return [];
    }
  });
}

const keysIn = (storage: Storage, prefix: string) =>
  Object.keys(storage).filter((key) => key.startsWith(prefix));

function read(storage: Storage, key: string): Saved | undefined {
  try {
    const saved = JSON.parse(storage.getItem(key) ?? "null") as Saved | null;
    return saved?.draft && Date.now() - saved.at < KEPT_MS ? saved : undefined;
  } catch {
    return undefined;
  }
}

const find = (key: string) => inEachPlace((storage) => read(storage, key)).find(Boolean);

export const readDraft = (name: string): Draft => find(ownPrefix() + name)?.draft ?? {};

/** The signed-in person's, newest first. */
export function listDrafts(): (Saved & { name: string })[] {
  const prefix = ownPrefix();
  const keys = new Set(inEachPlace((storage) => keysIn(storage, prefix)).flat());
  return [...keys]
    .flatMap((key) => {
      const saved = find(key);
      return saved ? [{ ...saved, name: key.slice(prefix.length) }] : [];
    })
    .sort((a, b) => b.at - a.at);
}

/** The oldest go first. */
function makeRoom(storage: Storage, key: string, needed: number): void {
  const others = keysIn(storage, PREFIX).filter((other) => other !== key);
  const sizeOf = (other: string) => storage.getItem(other)?.length ?? 0;
  let total = others.reduce((sum, other) => sum + sizeOf(other), needed);
  const fits = () => others.length < MOST_DRAFTS && total <= MOST_CHARACTERS;
  if (fits()) return;
  const times = new Map(others.map((other) => [other, read(storage, other)?.at ?? 0]));
  others.sort((a, b) => times.get(b)! - times.get(a)!);
  while (!fits()) {
    const oldest = others.pop()!;
    total -= sizeOf(oldest);
    storage.removeItem(oldest);
  }
}

export function keepDraft(name: string, draft: Draft): void {
  const [key, saved] = [ownPrefix() + name, JSON.stringify({ at: Date.now(), draft })];
  if (saved.length > MOST_CHARACTERS) return;
  inEachPlace((storage) => {
    makeRoom(storage, key, saved.length);
    storage.setItem(key, saved);
  });
}

/** Text that differs from `draft` stays: it was typed since, or in another tab. */
export function dropDraft(name: string, draft = readDraft(name)): void {
  const key = ownPrefix() + name;
  inEachPlace((storage) => {
    const kept = read(storage, key)?.draft;
    if (JSON.stringify(kept) === JSON.stringify(draft)) storage.removeItem(key);
  });
}

function dropEach(prefix: string, isDue: (storage: Storage, key: string) => boolean): void {
  inEachPlace((storage) => {
    for (const key of keysIn(storage, prefix)) if (isDue(storage, key)) storage.removeItem(key);
  });
}

/** All of the signed-in person's. */
export const dropAllDrafts = (): void => dropEach(ownPrefix(), () => true);

dropEach(PREFIX, (storage, key) => !read(storage, key));
