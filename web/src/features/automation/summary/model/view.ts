import { readKey, type Search } from "@/shared/lib/params";

export const SPANS = { night: "12 h", day: "Day", week: "Week" };
export const HOURS = { night: 12, day: 24, week: 168 };

export function readSummaryView({ period }: Search): { period?: keyof typeof SPANS } {
  return { period: readKey(SPANS, period) };
}
