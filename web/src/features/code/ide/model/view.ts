import { readKey, readPage, readPath, type Search } from "@/shared/lib/params";
import { useView } from "@/shared/lib/view";

export const CODE_TABS = {
  explorer: "Explorer",
  graph: "Graph",
  branches: "Branches",
  worktrees: "Worktrees",
  changelog: "Changelog",
};
type CodeTab = keyof typeof CODE_TABS;

const TEXTS = [
  "project",
  "worktree",
  "path",
  "commit",
  "before",
  "after",
  "base",
  "entry",
  "q",
] as const;

/** All that the address says of the Code page, so that any view of it can be linked. */
export type CodeView = Partial<Record<(typeof TEXTS)[number], string>> & {
  tab?: CodeTab;
  changes?: true;
  /** The branches that are not merged show too. */
  unmerged?: true;
  page?: number;
};

export function readCodeView(search: Search): CodeView {
  return {
    ...Object.fromEntries(TEXTS.map((key) => [key, readPath(search[key])])),
    tab: readKey(CODE_TABS, search.tab),
    changes: search.changes === true || undefined,
    unmerged: search.unmerged === true || undefined,
    page: readPage(search.page),
  };
}

export const useCodeView = () => useView(readCodeView);
