import type { Schemas } from "@/shared/api/client";
import { useListing } from "@/shared/api/hooks";

export type Overlap = Schemas["OverlapOut"];

export const useOverlaps = (query: { task_id?: string; limit: number }) =>
  useListing("/api/radar", {
    query,
    meta: { follows: ["radar.changed", "task.changed", "task.finished", "run.ended"] },
  });
