import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Attempt = Schemas["AttemptOut"];

export const useAttempts = (task_id: string) =>
  useGet("/api/tasks/{task_id}/attempts", {
    path: { task_id },
    staleTime: 0,
    meta: { follows: ["task.attempts_changed", "lead"], about: task_id },
  });
