import { expect, test } from "vitest";
import { moved, repick } from "./edits";

test("picking runs keeps what another browser added and removed meanwhile", () => {
  expect(repick(["a", "theirs"], ["a", "b"], ["b", "mine"])).toEqual(["theirs", "mine"]);
});

test("a move past either end, or of something that is gone, changes nothing", () => {
  const items = ["a", "b", "c"];
  expect(moved(items, 0, 1)).toEqual(["b", "a", "c"]);
  expect([moved(items, 0, -1), moved(items, 2, 1), moved(items, -1, 1)]).toEqual([
    items,
    items,
    items,
  ]);
});
