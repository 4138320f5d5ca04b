import type { HunkData } from "react-diff-view";

const SLICE_LINES = 150;

export interface Slice {
  hunk: HunkData;
  startsHunk: boolean;
}

/** Hunks cut into pieces that are each quick to draw, so that only those in view need to be. */
export function slices(hunks: HunkData[]): Slice[] {
  return hunks.flatMap((hunk) =>
    Array.from({ length: Math.ceil(hunk.changes.length / SLICE_LINES) }, (_, index) => ({
      hunk: {
        ...hunk,
        changes: hunk.changes.slice(index * SLICE_LINES, (index + 1) * SLICE_LINES),
      },
      startsHunk: index === 0,
    })),
  );
}
