import type { Schemas } from "@/shared/api/client";
import type { Look } from "@/shared/ui/status";

export type Progress = Schemas["TaskProgress"];

export const PROGRESS_LOOKS: Record<Progress["state"], Look> = {
  needs_approval: { label: "Needs approval", tone: "attention" },
  not_started: { label: "Not started", tone: "quiet" },
  working: { label: "Working", tone: "working" },
  waiting: { label: "Needs you", tone: "attention" },
  stopped: { label: "Stopped", tone: "attention" },
  done: { label: "Done", tone: "complete" },
  ready: { label: "Ready to land", tone: "complete" },
  no_changes: { label: "No changes", tone: "quiet" },
  landing: { label: "Landing", tone: "working" },
  not_landed: { label: "Did not land", tone: "failed" },
  landed: { label: "Landed", tone: "complete" },
  reverted: { label: "Reverted", tone: "quiet" },
  cancelled: { label: "Cancelled", tone: "quiet" },
  deleted: { label: "Deleted", tone: "quiet" },
};

/** The events after which a task's progress may have changed. */
export const PROGRESS_EVENTS = ["task", "landing.changed", "run.status_changed"];
