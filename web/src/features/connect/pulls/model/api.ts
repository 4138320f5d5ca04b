import { useIsLoaded } from "@/features/base/areas/model/api";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type Pull = Schemas["PullOut"];
export type Note = Schemas["NoteOut"];

export const usePulls = (query: { task_id?: string; history?: boolean; limit: number }) =>
  useListing("/api/pulls", {
    query,
    enabled: useIsLoaded("connect"),
    meta: { follows: ["pull", "task.stage_changed", "task.deleted"], about: query.task_id },
  });

export const usePull = (task_id: string) =>
  useGet("/api/tasks/{task_id}/pull", {
    path: { task_id },
    meta: { follows: ["pull"], about: task_id },
  });
