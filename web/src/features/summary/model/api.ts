import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { RUN_CHANGES } from "@/features/runs/model/api";
import { api, body, type Schemas } from "@/shared/api/client";

export type Call = Schemas["Call"];

export function useSummary(hours: number) {
  return useQuery({
    queryKey: ["summary", hours],
    queryFn: () => body(api.GET("/api/summary", { params: { query: { hours } } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["task", "landing.changed", "question", "lead", ...RUN_CHANGES] },
  });
}
