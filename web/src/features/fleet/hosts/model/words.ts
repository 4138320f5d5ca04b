import type { Schemas } from "@/shared/api/client";
import type { Look } from "@/shared/ui/status";
import type { Hardening, Host } from "./api";

export const HOST_LOOKS: Record<Host["state"], Look> = {
  untrusted: { label: "Not trusted yet", tone: "attention" },
  ok: { label: "Healthy", tone: "complete" },
  warning: { label: "Warning", tone: "attention" },
  unreachable: { label: "Unreachable", tone: "failed" },
  refused: { label: "Login refused", tone: "failed" },
  key_changed: { label: "Key changed", tone: "failed" },
};

export const ITEM_LOOKS: Record<Schemas["ChecklistItem"]["state"], Look> = {
  fail: { label: "Fails", tone: "failed" },
  unknown: { label: "Unknown", tone: "quiet" },
  pass: { label: "Passes", tone: "complete" },
};

export const HARDENING_LOOKS: Record<Hardening["state"], Look> = {
  applying: { label: "Applying", tone: "working" },
  applied: { label: "Applied", tone: "complete" },
  rolled_back: { label: "Rolled back", tone: "attention" },
  failed: { label: "Failed", tone: "failed" },
};

export const FIGURES = {
  load: { label: "Load", unit: "%" },
  memory: { label: "Memory", unit: "%" },
  disk: { label: "Fullest disk", unit: "%" },
  login_ms: { label: "Login time", unit: " ms" },
} as const;

export const destination = ({ user, address, port }: Host) =>
  `${user}@${address}${port === 22 ? "" : `, port ${port}`}`;

export const isReached = ({ state }: Host) => state === "ok" || state === "warning";
