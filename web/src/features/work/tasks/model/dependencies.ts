import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body } from "@/shared/api/client";
import { atTask, TASK_CHANGES } from "./api";

export function useGraph(query: { project?: string; finished: boolean }) {
  return useQuery({
    queryKey: ["task graph", query],
    queryFn: () => body(api.GET("/api/task-graph", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: TASK_CHANGES },
  });
}

export function useBlockers(id: string, after: string[]) {
  return useQuery({
    queryKey: ["blockers", id, after],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/blockers", atTask(id))),
    enabled: after.length > 0,
    // No event tells of a merge that a person made in their own checkout.
    refetchOnWindowFocus: "always",
    meta: { follows: ["task", "landing.changed"] },
  });
}

export function useForceStart(id: string) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/tasks/{task_id}/start", { ...atTask(id), body: { force: true } })),
  });
}
