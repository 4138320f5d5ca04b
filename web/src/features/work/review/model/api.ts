import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Changes = Schemas["DiffOut"];
export type ChangedFile = Schemas["FileDiffOut"];

export const FILE_CHANGES = ["task", "snapshot", "worktree", "run.status_changed"];

export function useTaskDiff(task_id: string) {
  return useQuery({
    queryKey: ["diff", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/diff", { params: { path: { task_id } } })),
    staleTime: 0,
    meta: { follows: FILE_CHANGES, about: task_id },
  });
}

export function useFileAt(project_id: string, rev: string, path: string) {
  const params = { path: { project_id }, query: { rev, path } };
  return useQuery({
    queryKey: ["file-at", params],
    queryFn: () => body(api.GET("/api/projects/{project_id}/file", { params })),
    placeholderData: keepPreviousData,
  });
}
