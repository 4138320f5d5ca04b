import { readKey, type Search } from "@/shared/lib/params";

export const SPANS = { day: "Day", week: "Week", month: "Month" };
export const HOURS = { day: 24, week: 168, month: 720 };

export function readHealthView({ period }: Search): { period?: keyof typeof SPANS } {
  return { period: readKey(SPANS, period) };
}
