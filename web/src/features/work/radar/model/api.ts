import { useQuery } from "@tanstack/react-query";
import { api, listing, type Schemas } from "@/shared/api/client";

export type Overlap = Schemas["OverlapOut"];

export function useOverlaps(query: { task_id?: string; limit: number }) {
  return useQuery({
    queryKey: ["radar", query],
    queryFn: () => listing(api.GET("/api/radar", { params: { query } })),
    meta: { follows: ["radar.changed", "task.changed", "task.finished", "run.ended"] },
  });
}
