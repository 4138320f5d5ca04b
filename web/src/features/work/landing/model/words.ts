import type { Landing, Policy } from "./api";

export const METHODS: Record<Policy["method"], string> = {
  merge: "Merge: one merge commit",
  squash: "Squash: one plain commit",
  rebase: "Rebase: a copy of each commit",
};

export const DESTINATIONS: Record<Policy["destination"], string> = {
  local: "This repository",
  origin: "origin, by a push",
  "pull-request": "origin, by a pull request",
};

export const AUTO_MERGE: Record<Policy["auto"], string> = {
  off: "Off: wait for me",
  "default-branch": "Onto the default branch",
  branch: "Onto a named branch",
};

export const REPAIRERS: Record<Policy["repair"], string> = {
  off: "Tell me",
  agent: "Send it back to its agent",
  "conflict-run": "Give it to a conflict run",
};

export function targetOf({ destination, target }: Pick<Landing, "destination" | "target">): string {
  const branch = target || "the default branch";
  if (destination === "local" || !target) return branch;
  return `origin/${branch}${destination === "pull-request" ? ", by a pull request" : ""}`;
}
