import { keepPreviousData } from "@tanstack/react-query";
import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Changes = Schemas["DiffOut"];
export type ChangedFile = Schemas["FileDiffOut"];

export const FILE_CHANGES = ["task", "snapshot", "worktree", "run.status_changed"];

export const useTaskDiff = (task_id: string) =>
  useGet("/api/tasks/{task_id}/diff", {
    path: { task_id },
    staleTime: 0,
    meta: { follows: FILE_CHANGES, about: task_id },
  });

export const useFileAt = (project_id: string, rev: string, path: string) =>
  useGet("/api/projects/{project_id}/file", {
    path: { project_id },
    query: { rev, path },
    placeholderData: keepPreviousData,
  });
