import { redirect, useNavigate, useSearch, type ParsedLocation } from "@tanstack/react-router";
import { useMemo } from "react";
import { readPage, type Search } from "./params";
import { remembered } from "./store";

// A screen's view (its filters, search, tab and page, and what is open) is all in its address.

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** Made on the screen itself, so that a view with no filters is meant as one. */
    chosen?: true;
  }
}

type Reader<View> = (search: Search) => View;

interface Memory<View> {
  /** What names an open thing. It may be gone by the next visit, so it is not remembered. */
  except?: (keyof View)[];
  /** The screen is about one project, and has a view for each. */
  perProject?: boolean;
}

interface Arrival {
  search: Search;
  location: ParsedLocation;
  preload: boolean;
}

const given = (view: object) => Object.entries(view).filter(([, value]) => value !== undefined);

/** A route's options, with which an address that asks for nothing brings back the last view. */
export function remembering<View extends object>(
  name: string,
  read: Reader<View>,
  { except = [], perProject }: Memory<View> = {},
) {
  function beforeLoad({ search, location, preload }: Arrival): void {
    const project = perProject ? (search.project as string | undefined) : undefined;
    if (perProject && !project) return;
    const key = project ? `${name}-filters.${project}` : `${name}-filters`;
    const last = remembered(key, (saved) => read(Object(saved) as Search));
    const asked = given(read(search)).filter(([field]) => !(project && field === "project"));
    const filters = asked.filter(([field]) => !except.includes(field as keyof View));
    if (filters.length > 0 || location.state.chosen) {
      if (!preload) last.set(Object.fromEntries(filters) as View);
    } else if (asked.length === 0 && given(last.get()).length > 0) {
      const recalled = { ...last.get(), ...(project && { project }) };
      redirect({ to: location.pathname, search: recalled, replace: true, throw: true });
    }
  }
  return { validateSearch: read, beforeLoad };
}

/** The view of the screen that is open, whichever it is, and the two ways to another. */
export function useView<View extends object>(read: Reader<View>) {
  const search: Search = useSearch({ strict: false });
  const navigate = useNavigate();
  const go = (next: Search, replace: boolean, resetScroll: boolean) =>
    void navigate({ to: ".", search: next, state: { chosen: true }, replace, resetScroll });
  const ways = {
    /** Keeps the other filters. Only turning the page is a step in the browser's history. */
    change: (changed: View) => {
      const turns = "page" in changed;
      go({ ...search, page: undefined, ...changed }, !turns, turns);
    },
    /** Keeps only the project and the tab. */
    show: (next: View, replace = false) =>
      go({ project: search.project, tab: search.tab, ...next }, replace, true),
  };
  return [useMemo(() => read(search), [read, search]), ways] as const;
}

export const readPaged = ({ page }: Search): { page?: number } => ({ page: readPage(page) });

/** For a screen whose whole view is a page number. Spread it on a `Pager`. */
export function usePage() {
  const [{ page }, { change }] = useView(readPaged);
  return { page, onChange: (turned: number) => change({ page: turned }) };
}
