import { oneOf, remembered } from "@/shared/lib/store";
import { readPage } from "@/shared/ui/Pager";
import type { TaskQuery } from "./api";

export const GROUPS = {
  backlog: { label: "Not started", query: { stage: ["backlog"] } },
  active: { label: "Under way", query: { stage: ["planning", "executing"] } },
  review: {
    label: "Done, not landed",
    query: {
      stage: ["done"],
      landing: ["none", "queued", "verifying", "waiting", "failed", "conflict"],
    },
  },
  landed: { label: "Landed", query: { stage: ["done"], landing: ["landed"] } },
  cancelled: { label: "Cancelled", query: { stage: ["cancelled"] } },
  deleted: { label: "Deleted", query: { deleted: true } },
} satisfies Record<string, { label: string; query: TaskQuery }>;

export type Group = keyof typeof GROUPS;

export interface TaskFilters {
  q?: string;
  project?: string;
  group?: Group;
  view?: "board";
  page?: number;
}

/** From a URL or from storage. Whatever is not a filter of today falls to its default. */
export function readFilters(saved: unknown): TaskFilters {
  const { q, project, group, view, page } = Object(saved) as Record<string, unknown>;
  const text = (value: unknown) =>
    (["string", "number"].includes(typeof value) && String(value).slice(0, 200)) || undefined;
  return {
    q: text(q),
    project: text(project),
    group: oneOf([undefined, ...(Object.keys(GROUPS) as Group[])], group),
    view: oneOf([undefined, "board"], view),
    page: readPage(page),
  };
}

export const lastFilters = remembered("task-filters", readFilters);

export function queryOf({ q, project, group }: TaskFilters): TaskQuery {
  return { q, project, ...(group && GROUPS[group].query) };
}
