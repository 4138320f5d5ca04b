import { useNavigate, useSearch } from "@tanstack/react-router";
import { oneOf } from "@/shared/lib/store";
import { readPage } from "@/shared/ui/Pager";

export const CREW_TABS = {
  tree: "Crew",
  terminals: "Terminals",
  mail: "Mail",
  blueprint: "Blueprint",
  ownership: "Ownership",
  context: "Context",
  claims: "Claims",
  issues: "Issues",
};
export type CrewTab = keyof typeof CREW_TABS;

/** All that the address says of the Crew page, so that any view of it can be linked. */
export interface CrewView {
  project?: string;
  tab?: CrewTab;
  /** A specialist's prefix. */
  who?: string;
  thread?: string;
  folder?: string;
  page?: number;
}

// The router reads a name made of digits as a number.
const text = (value: unknown) =>
  typeof value === "string" || typeof value === "number" ? String(value) || undefined : undefined;

export function readCrewView(search: Record<string, unknown>): CrewView {
  return {
    project: text(search.project),
    tab: oneOf([undefined, ...(Object.keys(CREW_TABS) as CrewTab[])], search.tab),
    who: text(search.who),
    thread: text(search.thread),
    folder: text(search.folder),
    page: readPage(search.page),
  };
}

/** The view, and a way to another one of the same project and tab. */
export function useCrewView(): [CrewView, (view: CrewView, replace?: boolean) => void] {
  const view = useSearch({ from: "/crew" });
  const navigate = useNavigate();
  const show = (next: CrewView, replace = false) =>
    void navigate({
      to: "/crew",
      search: { project: view.project, tab: view.tab, ...next },
      replace,
    });
  return [view, show];
}
