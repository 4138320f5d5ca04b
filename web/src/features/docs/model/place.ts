/** Where the Docs page is. All of it is in the address. */
export interface Place {
  project?: string;
  tab?: "jobs";
  path?: string;
  /** A heading of the document. */
  at?: string;
  q?: string;
}

// The router reads `?q=404` as a number.
const text = (value: unknown) =>
  typeof value === "string" || typeof value === "number" ? String(value) || undefined : undefined;

export function readPlace({ project, tab, path, at, q }: Record<string, unknown>): Place {
  return {
    project: text(project),
    tab: tab === "jobs" ? tab : undefined,
    path: text(path),
    at: text(at),
    q: text(q),
  };
}
