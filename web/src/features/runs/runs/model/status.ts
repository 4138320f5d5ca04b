import type { Look, Tone } from "@/shared/ui/status";
import type { Launch, Run } from "./api";

type Status = Run["status"];

const STATUSES: Record<Status, Look> = {
  starting: { label: "Starting", tone: "working" },
  working: { label: "Working", tone: "working" },
  waiting: { label: "Needs you", tone: "attention" },
  idle: { label: "Idle", tone: "attention" },
  complete: { label: "Complete", tone: "complete" },
  parked: { label: "Paused", tone: "quiet" },
  exited: { label: "Ended", tone: "quiet" },
  failed: { label: "Failed", tone: "failed" },
  interrupted: { label: "Interrupted", tone: "attention" },
};

export const OUTCOMES: Record<Launch["outcome"], Look> = {
  running: { label: "Live", tone: "working" },
  completed: { label: "Completed", tone: "complete" },
  failed: { label: "Failed", tone: "failed" },
  interrupted: { label: "Interrupted", tone: "attention" },
  stopped: { label: "Stopped", tone: "quiet" },
  parked: { label: "Paused", tone: "quiet" },
};

export const CAUSES: Record<Launch["cause"], string> = {
  start: "Started",
  resume: "Resumed",
  recovery: "Recovered",
  message: "Woken by a message",
  follow_up: "Followed up",
  handover: "Handed over",
  refresh: "Started fresh",
};

export const CONTINUITIES: Record<NonNullable<Launch["continuity"]>, string> = {
  fresh: "",
  conversation: "in the same conversation",
  checkpoint: "from the checkpoint, in a new conversation",
};

export function runLook(run: Pick<Run, "status" | "exit_code" | "task_id" | "kind">): Look {
  const { status, exit_code, task_id, kind } = run;
  if (status === "failed" && exit_code)
    return { label: `Failed, exit ${exit_code}`, tone: "failed" };
  // Neither a specialist nor a terminal with no task has work left undone when it rests.
  const isSpecialist = kind === "specialist";
  if (status === "idle" && (isSpecialist || !task_id)) return { label: "Idle", tone: "quiet" };
  if (isSpecialist && !hasProcess(run) && STATUSES[status].tone === "quiet")
    return { label: "Dehydrated", tone: "quiet" };
  return STATUSES[status];
}

export function hasProcess({ status }: Pick<Run, "status">): boolean {
  return ["starting", "working", "waiting", "idle", "complete"].includes(status);
}

/** A message wakes a run that is paused or interrupted, and follows up on any task. */
export function takesMessages(run: Run): boolean {
  return run.kind === "task" || hasProcess(run) || ["parked", "interrupted"].includes(run.status);
}

const URGENCY: Tone[] = ["failed", "attention", "working", "complete", "quiet"];

export function mostUrgent(tones: Tone[]): Tone {
  return URGENCY.find((tone) => tones.includes(tone)) ?? "quiet";
}
