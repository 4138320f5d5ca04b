import { plural } from "@/shared/lib/text";
import type { Look, Tone } from "@/shared/ui/status";
import type { Note, Pull } from "./api";

type CheckState = Pull["checks"][number]["state"];

export const CHECK_TONES: Record<CheckState, Tone> = {
  running: "working",
  passed: "complete",
  failed: "failed",
  skipped: "quiet",
};

export const NOTE_LOOKS: Record<Note["state"], Look> = {
  due: { label: "For the agent", tone: "working" },
  held: { label: "Held", tone: "attention" },
  sent: { label: "Sent to the agent", tone: "complete" },
  outdated: { label: "Outdated", tone: "quiet" },
};

export function pullLook({ state, checks, verdict }: Pull): Look {
  const count = (wanted: CheckState) => checks.filter((check) => check.state === wanted).length;
  if (state === "merged") return { label: "Merged", tone: "complete" };
  if (state === "closed") return { label: "Closed", tone: "quiet" };
  if (count("failed"))
    return { label: `${plural(count("failed"), "check")} failed`, tone: "failed" };
  if (verdict === "changes_requested") return { label: "Changes requested", tone: "attention" };
  if (count("running")) return { label: "Checks running", tone: "working" };
  return verdict ? { label: "Approved", tone: "complete" } : { label: "Open", tone: "working" };
}
