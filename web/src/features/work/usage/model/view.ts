import { readKey, type Search } from "@/shared/lib/params";

export const SPANS = { week: "7 days", month: "30 days", quarter: "90 days" };
export const DAYS = { week: 7, month: 30, quarter: 90 };
export const UNITS = { usd: "Cost", tokens: "Tokens" };
export const GROUPINGS = { task: "Task", project: "Project", agent: "Agent", model: "Model" };

export interface UsageView {
  period?: keyof typeof SPANS;
  unit?: keyof typeof UNITS;
  by?: keyof typeof GROUPINGS;
}

export function readUsageView(search: Search): UsageView {
  return {
    period: readKey(SPANS, search.period),
    unit: readKey(UNITS, search.unit),
    by: readKey(GROUPINGS, search.by),
  };
}
