import { HOUR, MINUTE } from "@/shared/lib/time";
import type { Launch } from "./api";

const SPANS = [2 * MINUTE, 8 * MINUTE, 20 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR, 24 * HOUR] as const;

export interface Lane {
  /** The run's newest launch. */
  latest: Launch;
  /** Start and width are shares of the whole span. */
  bars: { launch: Launch; start: number; width: number }[];
}

/** Nobody saw a vanished process end, so it is a mark at its start. */
function endOf(launch: Launch, now: number): number {
  if (launch.outcome === "running") return now;
  return Date.parse(launch.ended_at ?? launch.requested_at);
}

/** The last day's launches, newest first, as one lane for each run over the shortest round span. */
export function timeline(launches: Launch[], now: number): { span: number; lanes: Lane[] } {
  const recent = launches.filter((launch) => now - endOf(launch, now) < 24 * HOUR);
  const earliest = Math.min(now, ...recent.map((launch) => Date.parse(launch.requested_at)));
  const span = SPANS.find((candidate) => candidate >= now - earliest) ?? 24 * HOUR;
  const share = (time: number) => Math.min(1, Math.max(0, 1 - (now - time) / span));

  const lanes = new Map<string, Lane>();
  for (const launch of recent) {
    const lane = lanes.get(launch.run_id) ?? { latest: launch, bars: [] };
    const start = share(Date.parse(launch.requested_at));
    lane.bars.push({ launch, start, width: share(endOf(launch, now)) - start });
    lanes.set(launch.run_id, lane);
  }
  return { span, lanes: [...lanes.values()] };
}
