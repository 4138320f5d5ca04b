import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Attempt = Schemas["AttemptOut"];

const at = (task_id: string) => ({ params: { path: { task_id } } });

export function useAttempts(task_id: string) {
  return useQuery({
    queryKey: ["attempts", task_id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/attempts", at(task_id))),
    staleTime: 0,
    meta: { follows: ["task.attempts_changed", "lead"], about: task_id },
  });
}

export function useStartAttempts(task_id: string) {
  return useMutation({
    mutationFn: (wanted: Schemas["NewAttempts"]) =>
      body(api.POST("/api/tasks/{task_id}/attempts", { ...at(task_id), body: wanted })),
    meta: { inline: true },
  });
}

export function usePick(task_id: string) {
  return useMutation({
    mutationFn: (number: number) =>
      body(api.POST("/api/tasks/{task_id}/attempts/pick", { ...at(task_id), body: { number } })),
  });
}
