/** The files attached to a form that was not sent. They are too large to go beside its text. */
import { KEPT_MS, ownPrefix } from "./drafts";

const STORE = "files";

interface Saved {
  at: number;
  /** Not as files, which Safari's private windows refuse. */
  files: { name: string; type: string; content: ArrayBuffer }[];
}

const answer = <Result>(request: IDBRequest<Result>) =>
  new Promise<Result>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("The browser's storage failed."));
  });

async function openStore(): Promise<IDBObjectStore> {
  const opening = indexedDB.open("dalang.drafts");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await answer(opening);
  const store = database.transaction(STORE, "readwrite").objectStore(STORE);
  database.close(); // once the transaction has ended
  return store;
}

let last: Promise<unknown> = Promise.resolve();

/** Storage may be full or switched off, and neither may stop the form. */
function inTurn<Result>(act: () => Promise<Result>): Promise<Result | undefined> {
  const done = last.then(act).catch(() => undefined);
  last = done;
  return done;
}

export async function readDraftFiles(name: string): Promise<File[]> {
  const key = ownPrefix() + name;
  const saved = await inTurn(async () =>
    answer((await openStore()).get(key) as IDBRequest<Saved | undefined>),
  );
  if (!saved || Date.now() - saved.at > KEPT_MS) return [];
  return saved.files.map(({ name, type, content }) => new File([content], name, { type }));
}

export function keepDraftFiles(name: string, picked: File[]): void {
  const key = ownPrefix() + name;
  void inTurn(async () => {
    const files = await Promise.all(
      picked.map(async (file) => ({
        name: file.name,
        type: file.type,
        content: await file.arrayBuffer(),
      })),
    );
    await answer((await openStore()).put({ at: Date.now(), files } satisfies Saved, key));
  });
}

/** All of the signed-in person's. */
export function dropAllDraftFiles(): Promise<unknown> {
  const prefix = ownPrefix();
  return inTurn(async () =>
    answer((await openStore()).delete(IDBKeyRange.bound(prefix, `${prefix}\uffff`))),
  );
}
