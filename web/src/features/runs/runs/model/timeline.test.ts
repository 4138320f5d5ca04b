import { expect, test } from "vitest";
import { HOUR, MINUTE } from "@/shared/lib/time";
import type { Launch } from "./api";
import { timeline } from "./timeline";

const NOW = Date.parse("2030-01-02T12:00:00Z");
const minutesAgo = (minutes: number) => new Date(NOW - minutes * MINUTE).toISOString();

function launch(run_id: string, outcome: Launch["outcome"], from: number, to?: number) {
  const ended_at = to === undefined ? null : minutesAgo(to);
  return { run_id, outcome, requested_at: minutesAgo(from), ended_at } as Launch;
}

test("a run's launches share a lane, and one that vanished has no length", () => {
  const { span, lanes } = timeline(
    [launch("a", "running", 15), launch("a", "interrupted", 45)],
    NOW,
  );
  expect(span).toBe(HOUR);
  expect(lanes).toMatchObject([
    {
      bars: [
        { start: 0.75, width: 0.25 },
        { start: 0.25, width: 0 },
      ],
    },
  ]);
});

test("old launches are left out, and a long live one is cut at the edge", () => {
  const { lanes } = timeline(
    [launch("a", "running", 3000), launch("b", "completed", 3000, 2000)],
    NOW,
  );
  expect(lanes).toMatchObject([{ bars: [{ start: 0, width: 1 }] }]);
});
