import { runLook } from "@/features/runs/runs/model/status";
import type { Look } from "@/shared/ui/status";
import { PERSON, type Mail, type Specialist } from "./api";

export function specialistLook(specialist: Specialist): Look {
  const { state, status, task_id, has_turns } = specialist;
  if (status === "waiting") return { label: "Needs you", tone: "attention" };
  if (specialist.wrapping_up) return { label: "Wrapping up", tone: "working" };
  if (specialist.dehydrating) return { label: "Dehydrating", tone: "working" };
  if (state === "unspawned") return { label: "Not started", tone: "quiet" };
  if (!status) return { label: "Exited", tone: "quiet" };
  if (status === "working" && !has_turns) return { label: "Live", tone: "working" };
  return runLook({ status, task_id, kind: "specialist", exit_code: null });
}

export const PRIORITIES: Record<Mail["priority"], string> = {
  normal: "Normal: when it is next idle",
  urgent: "Urgent: interrupt it now",
  low: "Low: when it checks its inbox",
  later: "Later: only shown here",
  info: "Info: only shown here",
};

export const MODES: Record<Mail["mode"], string> = {
  Interrupt: "It breaks off the recipient’s turn.",
  NextPrompt: "The recipient gets it when it is next idle.",
  Poll: "The recipient gets it when it checks its inbox.",
  Convenient: "It is only shown here.",
  Informational: "It is shown here as information, and never given to an agent.",
};

const RECEIPTS: Record<Mail["state"], Look> = {
  waiting: { label: "Waiting", tone: "quiet" },
  sending: { label: "Sending", tone: "working" },
  typed: { label: "Typed", tone: "quiet" },
  delivered: { label: "Delivered", tone: "complete" },
  read: { label: "Read", tone: "complete" },
  filed: { label: "Filed", tone: "quiet" },
};

export const isNew = ({ recipient, state }: Mail) => recipient === PERSON && state === "waiting";

export function receiptOf(mail: Mail): Look {
  return isNew(mail) ? { label: "New", tone: "attention" } : RECEIPTS[mail.state];
}

const NAMES = new Map([
  [PERSON, "You"],
  ["dalang", "Dalang"],
  ["file", "A dropped file"],
]);

export const nameOf = (address: string) => NAMES.get(address) ?? address;

/** A glob that matches this one path. A star has no way to be itself, so it matches any letter. */
export const globOf = (path: string) =>
  path.replace(/[[?]/g, "[$&]").replace(/[*\\{]|^[!#\s]|\s$/g, "?");
