import { useMutation, useQuery } from "@tanstack/react-query";
import { atTask } from "@/features/work/tasks/model/api";
import { useIsLoaded } from "@/features/base/areas/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Pull = Schemas["PullOut"];
export type Note = Schemas["NoteOut"];

export function usePulls(query: { task_id?: string; history?: boolean; limit: number }) {
  return useQuery({
    queryKey: ["pulls", query],
    enabled: useIsLoaded("connect"),
    queryFn: () => listing(api.GET("/api/pulls", { params: { query } })),
    meta: { follows: ["pull", "task.stage_changed", "task.deleted"], about: query.task_id },
  });
}

export function usePull(taskId: string) {
  return useQuery({
    queryKey: ["pull", taskId],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/pull", atTask(taskId))),
    meta: { follows: ["pull"], about: taskId },
  });
}

export function useRefreshPull(taskId: string) {
  return useMutation({
    mutationFn: () => body(api.POST("/api/tasks/{task_id}/pull/refresh", atTask(taskId))),
  });
}

export function useForward(taskId: string) {
  return useMutation({
    mutationFn: (note_ids: string[]) =>
      body(
        api.POST("/api/tasks/{task_id}/pull/forward", { ...atTask(taskId), body: { note_ids } }),
      ),
  });
}
