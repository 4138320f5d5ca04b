import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { atTask } from "@/features/work/tasks/model/api";
import { apiAddress } from "@/shared/api/address";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Doc = Schemas["DocOut"];
export type DocEntry = Schemas["DocEntry"];
export type Coverage = Schemas["CoverageOut"];

// The checkout changes without an event too, so these are read again whenever you come back.
const LIVE = { staleTime: 0, meta: { follows: ["landing.changed", "project.changed"] } };
const whileItWorks = (about: string) => ({
  staleTime: 0,
  meta: { follows: ["task", "snapshot", "run.status_changed"], about },
});

export function useDocs(project_id: string, q: string) {
  const params = { path: { project_id }, query: { q, limit: 1000 } };
  return useQuery({
    queryKey: ["docs", project_id, q],
    queryFn: ({ signal }) =>
      listing(api.GET("/api/projects/{project_id}/docs", { params, signal })),
    placeholderData: keepPreviousData,
    ...LIVE,
  });
}

export function useDoc(project_id: string, path: string) {
  const params = { path: { project_id }, query: { path } };
  return useQuery({
    queryKey: ["doc", project_id, path],
    queryFn: () => body(api.GET("/api/projects/{project_id}/docs/file", { params })),
    ...LIVE,
  });
}

export const imageAddress = (project: string, path: string) =>
  apiAddress(`/api/projects/${project}/docs/image?path=${encodeURIComponent(path)}`);

export function useCoverage(project_id: string) {
  const params = { path: { project_id } };
  return useQuery({
    queryKey: ["docs coverage", project_id],
    queryFn: () => body(api.GET("/api/projects/{project_id}/docs/coverage", { params })),
    ...LIVE,
  });
}

export function useChooseIndex(project_id: string) {
  const params = { path: { project_id } };
  return useMutation({
    mutationFn: (path: string | null) =>
      body(api.PUT("/api/projects/{project_id}/docs/index", { params, body: { path } })),
    meta: { inline: true },
  });
}

export function useTaskDocs(taskId: string) {
  return useQuery({
    queryKey: ["task docs", taskId],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/docs", atTask(taskId))),
    ...whileItWorks(taskId),
  });
}

export function useTaskDoc(task_id: string, path: string) {
  const params = { path: { task_id }, query: { path } };
  return useQuery({
    queryKey: ["task doc", task_id, path],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/docs/file", { params })),
    ...whileItWorks(task_id),
  });
}
