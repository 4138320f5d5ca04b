import { readKey, readText, type Search } from "@/shared/lib/params";

export const VIEWS = { list: "Subagents", use: "Use", phases: "By phase" };

export interface SubagentsView {
  view?: keyof typeof VIEWS;
  project?: string;
}

export function readSubagentsView(search: Search): SubagentsView {
  return {
    view: readKey(VIEWS, search.view),
    project: readText(search.project),
  };
}
