import { keepPreviousData } from "@tanstack/react-query";
import { toast } from "sonner";
import type { Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";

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
  staged: "As it was staged",
  fork: "Forked from another task",
  adoption: "Your uncommitted changes",
  handover: "From another machine",
};

export const useSnapshots = (task_id: string) =>
  useListing("/api/tasks/{task_id}/snapshots", {
    path: { task_id },
    query: { limit: 1000 },
    meta: { follows: ["snapshot"], about: task_id },
  });

export const useSnapshotDiff = (task_id: string, snapshot: string, against?: string) =>
  useGet("/api/tasks/{task_id}/snapshots/{snapshot}/diff", {
    path: { task_id, snapshot },
    query: { against },
    placeholderData: keepPreviousData,
  });

export function useRewind(task_id: string) {
  const rewind = useAction("post", "/api/tasks/{task_id}/rewind", {
    path: { task_id },
    onSuccess: ({ undo_id }) => {
      toast("The worktree is rewound.", {
        duration: 10_000,
        action: { label: "Undo", onClick: () => rewind.mutate({ snapshot: undo_id }) },
      });
    },
  });
  return rewind;
}
