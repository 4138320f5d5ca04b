import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { atTask } from "@/features/work/tasks/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Snapshot = Schemas["SnapshotOut"];

export const REASONS: Record<Snapshot["reason"], string> = {
  change: "While working",
  turn_end: "End of a turn",
  run_end: "End of the run",
  finish: "Finished",
  manual: "Taken by hand",
  before_removal: "Before removal",
  before_rewind: "Before a rewind",
  rewind: "After a rewind",
  fork: "Forked from another task",
  handover: "From another machine",
};

export function useSnapshots(task_id: string) {
  return useQuery({
    queryKey: ["snapshots", task_id],
    queryFn: () =>
      listing(
        api.GET("/api/tasks/{task_id}/snapshots", {
          params: { path: { task_id }, query: { limit: 1000 } },
        }),
      ),
    meta: { follows: ["snapshot"], about: task_id },
  });
}

export function useSnapshotDiff(task_id: string, snapshot: string, against?: string) {
  return useQuery({
    queryKey: ["snapshot-diff", task_id, snapshot, against],
    queryFn: () =>
      body(
        api.GET("/api/tasks/{task_id}/snapshots/{snapshot}/diff", {
          params: { path: { task_id, snapshot }, query: { against } },
        }),
      ),
    placeholderData: keepPreviousData,
  });
}

export function useTakeSnapshot(taskId: string) {
  return useMutation({
    mutationFn: () => body(api.POST("/api/tasks/{task_id}/snapshots", atTask(taskId))),
  });
}

export function useRewind(taskId: string) {
  const rewind = useMutation({
    mutationFn: (snapshot: string) =>
      body(api.POST("/api/tasks/{task_id}/rewind", { ...atTask(taskId), body: { snapshot } })),
    onSuccess: ({ undo_id }) => {
      toast("The worktree is rewound.", {
        duration: 10_000,
        action: { label: "Undo", onClick: () => rewind.mutate(undo_id) },
      });
    },
  });
  return rewind;
}

export function useFork(taskId: string) {
  return useMutation({
    mutationFn: (snapshot: string) =>
      body(api.POST("/api/tasks/{task_id}/fork", { ...atTask(taskId), body: { snapshot } })),
  });
}
