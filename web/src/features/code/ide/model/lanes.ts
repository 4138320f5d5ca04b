/** One row of the graph: a dot, and the lanes of the lines that touch or pass it. */
export interface LaneRow {
  dot: number;
  /** From children above. */
  arriving: number[];
  /** To parents below. */
  leaving: number[];
  passing: number[];
}

/** `commits` are newest first. Each lane waits for one commit, and is free once that is drawn. */
export function layOut(commits: { id: string; parents: string[] }[]): LaneRow[] {
  const lanes: (string | undefined)[] = [];
  const drawn = new Set<string>();
  const where = (test: (awaited?: string) => boolean) =>
    lanes.flatMap((awaited, lane) => (test(awaited) ? [lane] : []));
  const freeLane = () => where((awaited) => !awaited)[0] ?? lanes.length;

  return commits.map(({ id, parents }) => {
    const arriving = where((awaited) => awaited === id);
    const dot = arriving[0] ?? freeLane();
    for (const lane of arriving) lanes[lane] = undefined;
    const passing = where((awaited) => !!awaited);
    drawn.add(id);
    // A wrong clock can put a parent on an earlier page than its child.
    const below = parents.filter((parent) => !drawn.has(parent));
    const leaving = below.map((parent, index) => {
      const shared = lanes.indexOf(parent);
      // A first parent joins only a lane to its left, so that the trunk stays straight.
      if (shared >= 0 && (index > 0 || shared < dot)) return shared;
      const lane = index === 0 ? dot : freeLane();
      lanes[lane] = parent;
      return lane;
    });
    return { dot, arriving, leaving, passing };
  });
}
