import type { Look } from "@/shared/ui/status";
import type { Chain, Decision } from "./api";

export const SOURCES: Record<Decision["source"], string> = {
  ask: "Asked directly",
  question: "A run’s question",
  permission: "Permission",
  failed_run: "Failed run",
  complete_run: "Complete run",
  overlap: "Overlap",
  backlog: "Backlog",
  comparison: "Attempts",
};

const RESULTS: Record<Decision["result"], Look> = {
  decided: { label: "Decided", tone: "complete" },
  escalated: { label: "Left to you", tone: "attention" },
  rejected: { label: "Choice rejected", tone: "failed" },
  refused: { label: "Action refused", tone: "failed" },
  conflict: { label: "Contradictory", tone: "failed" },
  invalid: { label: "Invalid verdict", tone: "failed" },
  failed: { label: "Call failed", tone: "failed" },
  timed_out: { label: "Timed out", tone: "failed" },
  dropped: { label: "Dropped", tone: "quiet" },
};

export const CHAINS: Record<Chain["state"], Look> = {
  waiting: { label: "Waiting", tone: "working" },
  partial: { label: "Partial", tone: "working" },
  finished: { label: "Finished", tone: "complete" },
  cancelled: { label: "Cancelled", tone: "quiet" },
};

export function decisionLook({ overrides, result, confidence }: Decision): Look {
  if (overrides.length > 0) return { label: "Overruled", tone: "quiet" };
  if (result === "decided" && confidence === "low")
    return { label: "Low confidence", tone: "attention" };
  return RESULTS[result];
}

export const answerOf = ({ choices, decision }: Decision) => choices.join(", ") || decision;
