import { readPath, readText, type Search } from "@/shared/lib/params";
import { oneOf } from "@/shared/lib/store";

/** Where the Docs page is. All of it is in the address. */
export interface Place {
  project?: string;
  tab?: "library" | "jobs";
  path?: string;
  /** A heading of the document. */
  at?: string;
  q?: string;
}

export function readPlace({ project, tab, path, at, q }: Search): Place {
  return {
    project: readText(project),
    tab: oneOf([undefined, "library", "jobs"], tab),
    path: readPath(path),
    at: readPath(at),
    q: readText(q),
  };
}
