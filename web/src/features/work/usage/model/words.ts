import { HOUR, timeOfDay } from "@/shared/lib/time";
import type { Tone } from "@/shared/ui/status";
import type { Cost } from "./api";

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

export const PERIODS = { day: "a day", month: "a month", total: "in all" };

export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : DOLLARS.format(usd));
export const compact = (count: number) => COMPACT.format(count);

export const isUsed = (cost: Cost) => cost.tokens > 0 || cost.uncounted_turns > 0;

export function tokenCount({ tokens, uncounted_turns }: Cost): string {
  if (!uncounted_turns) return `${compact(tokens)} tokens`;
  return tokens ? `${compact(tokens)} tokens + unknown` : "tokens unknown";
}

export function estimate({ usd, tokens, unpriced_tokens, unpriced_turns }: Cost): string {
  if (usd === null) return tokens ? "Unpriced" : "Unknown";
  return unpriced_tokens || unpriced_turns ? `${dollars(usd)} + unpriced` : dollars(usd);
}

export function moment(time: string, now: number): string {
  const isSoon = Date.parse(time) - now < 20 * HOUR;
  const day = new Date(time).toLocaleDateString([], { weekday: "short" });
  return isSoon ? timeOfDay(time) : `${day} ${timeOfDay(time)}`;
}

export function toneOfShare(share: number): Tone {
  if (share >= 1) return "failed";
  return share >= 0.8 ? "attention" : "complete";
}
