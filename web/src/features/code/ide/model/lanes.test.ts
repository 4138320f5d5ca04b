import { expect, test } from "vitest";
import { layOut } from "./lanes";

const history = (...rows: string[]) => rows.map(([id, ...parents]) => ({ id: id!, parents }));

test("a merged branch gets a lane beside the trunk, and gives it back", () => {
  expect(layOut(history("mab", "br", "ar", "r"))).toEqual([
    { dot: 0, arriving: [], leaving: [0, 1], passing: [] },
    { dot: 1, arriving: [1], leaving: [1], passing: [0] },
    { dot: 0, arriving: [0], leaving: [0], passing: [1] },
    { dot: 0, arriving: [0, 1], leaving: [], passing: [] },
  ]);
});

test("many branches from one commit share a lane", () => {
  expect(layOut(history("ar", "br", "cr", "dr", "r")).map(({ dot }) => dot)).toEqual([
    0, 1, 1, 1, 0,
  ]);
});
