import type { Schemas } from "@/shared/api/client";

export type Item = Schemas["ItemOut"];

/** The end of a conversation, as far back as it has been read. */
export interface Loaded {
  /** In order, with none missing between them. */
  items: Item[];
  /** Changed items from before those. A page that is on its way may hold an older state of one. */
  earlier: Item[];
  /** Every change up to this one is known. */
  revision: number;
  hasEarlier: boolean;
  /** How many of the items came by paging back. */
  pagedBack: number;
}

/** One item, or a run of tool calls. */
export type Row = [Item, ...Item[]];

export const PAGE = 100;

/** As text, a time with no fraction would come after the same second's others. */
const sortable = (at: string) => at.replace(/:(\d\d)Z$/, ":$1.000000Z");

function inOrder(one: Item, other: Item): number {
  if (one.at === other.at) return one.id - other.id;
  return sortable(one.at) < sortable(other.at) ? -1 : 1;
}

const latestRevision = (items: Item[]) => Math.max(0, ...items.map((item) => item.revision));

function merged(loaded: Loaded, more: Item[], first: Item | undefined) {
  const known = new Map([...loaded.earlier, ...loaded.items].map((item) => [item.id, item]));
  for (const item of more) {
    if (item.revision > (known.get(item.id)?.revision ?? 0)) known.set(item.id, item);
  }
  const all = [...known.values()].sort(inOrder);
  const start = first ? all.findIndex((item) => item.id === first.id) : 0;
  return { earlier: all.slice(0, start), items: all.slice(start) };
}

export const latest = (page: Item[]): Loaded => ({
  items: page,
  earlier: [],
  revision: latestRevision(page),
  hasEarlier: page.length === PAGE,
  pagedBack: 0,
});

export const withChanges = (loaded: Loaded, changes: Item[]): Loaded => ({
  ...loaded,
  ...merged(loaded, changes, loaded.hasEarlier ? loaded.items[0] : undefined),
  revision: Math.max(loaded.revision, latestRevision(changes)),
});

/** Its revisions do not count as known: later items may have changed before them. */
export function withEarlier(loaded: Loaded, page: Item[]): Loaded {
  const hasEarlier = page.length === PAGE;
  const { items, earlier } = merged(loaded, page, hasEarlier ? page[0] : undefined);
  const pagedBack = loaded.pagedBack + items.length - loaded.items.length;
  return { ...loaded, items, earlier, hasEarlier, pagedBack };
}

/** The rows, a page's worth to a block. A block keeps its number as others come at either end. */
export function blocksOf({ items, pagedBack }: Loaded): [number, Row[]][] {
  const blocks = new Map<number, Row[]>();
  let row: Row | undefined;
  items.forEach((item, index) => {
    if (item.kind === "tool" && row?.[0].kind === "tool") return void row.push(item);
    const number = Math.floor((index - pagedBack) / PAGE);
    if (!blocks.has(number)) blocks.set(number, []);
    blocks.get(number)!.push((row = [item]));
  });
  return [...blocks];
}

export const sameItems = (one: Item[], other: Item[]) =>
  one.length === other.length && one.every((item, index) => item === other[index]);

export const lastWords = (loaded?: Loaded) =>
  loaded?.items.findLast(({ kind }) => kind === "agent");
