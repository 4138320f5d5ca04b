import { readDay, readKey, readPage, readText, type Search } from "@/shared/lib/params";
import { oneOf } from "@/shared/lib/store";
import { ownZone } from "@/shared/lib/time";
import { UNLANDED, type TaskQuery } from "./api";
import { FLOWS, type Flow } from "./flows";

export const GROUPS = {
  backlog: { label: "Not started", query: { stage: ["backlog"] } },
  startable: { label: "Can start", query: { startable: true } },
  active: { label: "Under way", query: { stage: ["planning", "executing"] } },
  review: { label: "Done, not landed", query: UNLANDED },
  landed: { label: "Landed", query: { outcome: ["landed"] } },
  reverted: { label: "Reverted", query: { outcome: ["reverted"] } },
  unchanged: { label: "No changes", query: { outcome: ["no_changes"] } },
  elsewhere: { label: "Done elsewhere", query: { outcome: ["done_elsewhere"] } },
  cancelled: { label: "Cancelled", query: { stage: ["cancelled"] } },
  deleted: { label: "Deleted", query: { deleted: true } },
} satisfies Record<string, { label: string; query: TaskQuery }>;

export type Group = keyof typeof GROUPS;

export interface TaskFilters {
  q?: string;
  project?: string;
  flow?: Flow;
  group?: Group;
  /** Which of a task's dates `from` and `to` are about. */
  dated?: "created" | "started";
  from?: string;
  to?: string;
  view?: "board" | "graph";
  /** The graph has finished work too. */
  finished?: true;
  page?: number;
}

export function readFilters(search: Search): TaskFilters {
  const { q, project, flow, group, from, to, view, page } = search;
  const dated = oneOf([undefined, "created", "started"], search.dated);
  return {
    q: readText(q),
    project: readText(project),
    flow: readKey(FLOWS, flow),
    group: readKey(GROUPS, group),
    dated,
    from: dated && readDay(from),
    to: dated && readDay(to),
    view: oneOf([undefined, "board", "graph"], view),
    finished: search.finished === true || undefined,
    page: readPage(page),
  };
}

export function queryOf({ q, project, flow, group, dated, from, to }: TaskFilters): TaskQuery {
  const days = dated && { [`${dated}_from`]: from, [`${dated}_to`]: to, timezone: ownZone() };
  return { q, project, flow, ...days, ...(group && GROUPS[group].query) };
}
