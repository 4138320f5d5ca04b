import { readPage, readText, type Search } from "@/shared/lib/params";
import { oneOf } from "@/shared/lib/store";

export interface TriageView {
  q?: string;
  project?: string;
  /** Default: new. */
  state?: "accepted" | "rejected" | "duplicate" | "closed" | "all";
  page?: number;
  ticket?: string;
}

export function readTriageView(search: Search): TriageView {
  return {
    q: readText(search.q),
    project: readText(search.project),
    state: oneOf([undefined, "accepted", "rejected", "duplicate", "closed", "all"], search.state),
    page: readPage(search.page),
    ticket: readText(search.ticket),
  };
}
