import { readPlace, type Place } from "@/features/work/docs/model/place";
import { readCodeView, type CodeView } from "@/features/code/ide/model/view";
import { readKey, readPage, readPath, readText, type Search } from "@/shared/lib/params";
import { useView } from "@/shared/lib/view";

export const CREW_TABS = {
  tree: "Crew",
  terminals: "Terminals",
  mail: "Mail",
  blueprint: "Blueprint",
  ownership: "Ownership",
  context: "Context",
  claims: "Claims",
  issues: "Issues",
  // Named as on the Code page, whose views these are.
  graph: "Git",
  worktrees: "Worktrees",
  docs: "Docs",
};
export type CrewTab = keyof typeof CREW_TABS;

/** All that the address says of the Crew page, so that any view of it can be linked. */
export interface CrewView
  extends Pick<CodeView, "commit" | "before" | "after">, Pick<Place, "path" | "at" | "q"> {
  project?: string;
  tab?: CrewTab;
  /** A specialist's prefix. */
  who?: string;
  thread?: string;
  folder?: string;
  page?: number;
}

export function readCrewView(search: Search): CrewView {
  const { commit, before, after } = readCodeView(search);
  return {
    ...readPlace(search),
    commit,
    before,
    after,

    tab: readKey(CREW_TABS, search.tab),
    who: readText(search.who),
    thread: readText(search.thread),
    folder: readPath(search.folder),
    page: readPage(search.page),
  };
}

export const useCrewView = () => useView(readCrewView);
