import type { Grid, GridEdit } from "./api";

export function moved<Item>(items: Item[], from: number, by: number): Item[] {
  const to = from + by;
  if (from < 0 || to < 0 || to >= items.length) return items;
  return items.toSpliced(from, 1).toSpliced(to, 0, items[from]!);
}

export const changeGrid =
  (id: string, change: (grid: Grid) => Partial<Grid>): GridEdit =>
  (grids) =>
    grids.map((grid) => (grid.id === id ? { ...grid, ...change(grid) } : grid));

/** Only the difference between `before` and `after`, so that another browser's change stays. */
export function repick(runs: string[], before: string[], after: string[]): string[] {
  const kept = runs.filter((id) => after.includes(id) || !before.includes(id));
  return [...new Set([...kept, ...after.filter((id) => !before.includes(id))])];
}

/** Not `randomUUID`, which a page on plain HTTP lacks. */
export const newGridId = () => crypto.getRandomValues(new Uint32Array(1))[0]!.toString(36);
