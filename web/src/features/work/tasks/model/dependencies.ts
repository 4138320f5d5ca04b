import { keepPreviousData } from "@tanstack/react-query";
import { useGet } from "@/shared/api/hooks";
import { TASK_CHANGES } from "./api";

export const useGraph = (query: { project?: string; finished: boolean }) =>
  useGet("/api/task-graph", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: TASK_CHANGES },
  });

export const useBlockers = (task_id: string, after: string[]) =>
  useGet("/api/tasks/{task_id}/blockers", {
    path: { task_id },
    keyedBy: after,
    enabled: after.length > 0,
    // No event reports a merge that a person made in their own checkout.
    refetchOnWindowFocus: "always",
    meta: { follows: ["task", "landing.changed"] },
  });
