import type { Grantable } from "./api";

/** What a grant can add to watching. */
export const PERMISSIONS: { capability: Grantable; label: string; short: string }[] = [
  {
    capability: "runs:write",
    label: "Answer questions and permissions, message and stop runs",
    short: "answer",
  },
  { capability: "runs:spawn", label: "Type in terminals and start tasks", short: "type" },
  { capability: "tasks:lifecycle", label: "Mark tasks done", short: "mark done" },
  {
    capability: "hosts:execute",
    label: "Do those in runs on your hosts, too",
    short: "steer hosts",
  },
];

export function inWords(capabilities: string[], logs: boolean): string {
  const more = PERMISSIONS.filter(({ capability }) => capabilities.includes(capability));
  const all = ["watch", ...more.map(({ short }) => short), ...(logs ? ["collect the log"] : [])];
  return new Intl.ListFormat("en-GB").format(all);
}
