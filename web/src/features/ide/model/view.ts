import { useNavigate, useSearch } from "@tanstack/react-router";
import { oneOf } from "@/shared/lib/store";
import { readPage } from "@/shared/ui/Pager";

export const CODE_TABS = {
  explorer: "Explorer",
  graph: "Graph",
  branches: "Branches",
  worktrees: "Worktrees",
  changelog: "Changelog",
};
export type CodeTab = keyof typeof CODE_TABS;

const TEXTS = ["project", "worktree", "path", "commit", "before", "after", "entry"] as const;

/** All that the address says of the Code page, so that any view of it can be linked. */
export type CodeView = Partial<Record<(typeof TEXTS)[number], string>> & {
  tab?: CodeTab;
  changes?: true;
  page?: number;
};

export function readView(search: Record<string, unknown>): CodeView {
  // The router reads a name made of digits as a number.
  const text = (value: unknown) =>
    typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  return {
    ...Object.fromEntries(TEXTS.map((key) => [key, text(search[key])])),
    tab: oneOf([undefined, ...(Object.keys(CODE_TABS) as CodeTab[])], search.tab),
    changes: search.changes === true || undefined,
    page: readPage(search.page),
  };
}

/** The view, and a way to another one of the same project and tab. */
export function useCodeView(): [CodeView, (view: CodeView) => void] {
  const view = useSearch({ from: "/code" });
  const navigate = useNavigate();
  const show = (next: CodeView) =>
    void navigate({ to: "/code", search: { project: view.project, tab: view.tab, ...next } });
  return [view, show];
}
