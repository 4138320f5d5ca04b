import { readDay, readText } from "@/shared/lib/params";
import { oneOf, remembered } from "@/shared/lib/store";
import { readPage } from "@/shared/ui/Pager";
import type { TaskQuery } from "./api";
import { FLOWS, type Flow } from "./flows";

export const GROUPS = {
  backlog: { label: "Not started", query: { stage: ["backlog"] } },
  startable: { label: "Can start", query: { startable: true } },
  active: { label: "Under way", query: { stage: ["planning", "executing"] } },
  review: {
    label: "Done, not landed",
    query: {
      stage: ["done"],
      landing: ["none", "queued", "verifying", "waiting", "in_review", "failed", "conflict"],
    },
  },
  landed: { label: "Landed", query: { stage: ["done"], landing: ["landed", "reverted"] } },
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
  page?: number;
}

/** From a URL or from storage. Whatever is not a filter of today falls to its default. */
export function readFilters(saved: unknown): TaskFilters {
  const { q, project, flow, group, dated, from, to, view, page } = Object(saved) as Record<
    string,
    unknown
  >;
  return {
    q: readText(q),
    project: readText(project),
    flow: oneOf([undefined, ...(Object.keys(FLOWS) as Flow[])], flow),
    group: oneOf([undefined, ...(Object.keys(GROUPS) as Group[])], group),
    dated: oneOf([undefined, "created", "started"], dated),
    from: readDay(from),
    to: readDay(to),
    view: oneOf([undefined, "board", "graph"], view),
    page: readPage(page),
  };
}

export const lastFilters = remembered("task-filters", readFilters);

export function queryOf({ q, project, flow, group, dated, from, to }: TaskFilters): TaskQuery {
  const days = dated && { [`${dated}_from`]: from, [`${dated}_to`]: to };
  return { q, project, flow, ...days, ...(group && GROUPS[group].query) };
}
