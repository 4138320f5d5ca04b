import { expect, test } from "vitest";
import { diffLines } from "./calls";
import { blocksOf, latest, PAGE, withChanges, withEarlier, type Item } from "./items";

const item = (id: number, more: Partial<Item> = {}) =>
  ({ id, revision: id, at: "2027-01-01T10:00:00.500000Z", kind: "agent", ...more }) as Item;
const page = (first: number) => Array.from({ length: PAGE }, (_, n) => item(first + n));
const ids = (items: Item[]) => items.map(({ id }) => id);

test("a late item takes its place by time, and a changed one keeps its own", () => {
  const changes = [item(1, { revision: 4, text: "new" }), item(3, { at: "2027-01-01T10:00:00Z" })];
  const { items, revision } = withChanges(latest([item(1), item(2)]), changes);
  expect([ids(items), items[1]?.text, revision]).toEqual([[3, 1, 2], "new", 4]);
});

test("a change from before what is loaded waits for its page, and beats that page's copy", () => {
  const changed = withChanges(latest(page(201)), [item(150, { revision: 301, text: "new" })]);
  expect(ids(changed.items)).toEqual(ids(page(201)));
  const { items } = withEarlier(changed, page(101));
  expect([items.length, items[49]?.text]).toEqual([2 * PAGE, "new"]);
});

test("paging back skips no change, and renumbers no block", () => {
  const loaded = withEarlier(latest(page(201)), [item(1, { revision: 999 })]);
  expect([loaded.revision, loaded.hasEarlier]).toEqual([300, false]);
  expect(blocksOf(loaded).map(([number, rows]) => [number, rows.length])).toEqual([
    [-1, 1],
    [0, PAGE],
  ]);
});

test("calls that follow each other are one row", () => {
  const items = [item(1, { kind: "tool" }), item(2, { kind: "tool" }), item(3)];
  expect(blocksOf(latest(items))[0]?.[1].map(ids)).toEqual([[1, 2], [3]]);
});

test("a diff's header is told from lines that look like one", () => {
  const lines = diffLines("--- a.sql\n+++ /dev/null\n@@ -1,2 +1 @@\n--- note\n+++ n\n same\n");
  expect(lines.map(({ kind }) => kind)).toEqual(["file", "hunk", "removed", "added", "same"]);
  expect(lines[0]?.text).toBe("a.sql");
});
