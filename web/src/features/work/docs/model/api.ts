import { keepPreviousData } from "@tanstack/react-query";
import { apiAddress } from "@/shared/api/address";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type Doc = Schemas["DocOut"];
export type DocEntry = Schemas["DocEntry"];
export type Coverage = Schemas["CoverageOut"];

// The checkout changes without an event too, so these are read again whenever you come back.
const LIVE = { staleTime: 0, meta: { follows: ["landing.changed", "project.changed"] } };
const whileItWorks = (about: string) => ({
  staleTime: 0,
  meta: { follows: ["task", "snapshot", "run.status_changed"], about },
});

export const useDocs = (project_id: string, q: string) =>
  useListing("/api/projects/{project_id}/docs", {
    path: { project_id },
    query: { q, limit: 1000 },
    abortable: true,
    placeholderData: keepPreviousData,
    ...LIVE,
  });

export const useDoc = (project_id: string, path: string) =>
  useGet("/api/projects/{project_id}/docs/file", {
    path: { project_id },
    query: { path },
    ...LIVE,
  });

export const imageAddress = (project: string, path: string) =>
  apiAddress(`/api/projects/${project}/docs/image?path=${encodeURIComponent(path)}`);

export const useCoverage = (project_id: string) =>
  useGet("/api/projects/{project_id}/docs/coverage", { path: { project_id }, ...LIVE });

export const useTaskDocs = (task_id: string) =>
  useGet("/api/tasks/{task_id}/docs", { path: { task_id }, ...whileItWorks(task_id) });

export const useTaskDoc = (task_id: string, path: string) =>
  useGet("/api/tasks/{task_id}/docs/file", {
    path: { task_id },
    query: { path },
    ...whileItWorks(task_id),
  });
