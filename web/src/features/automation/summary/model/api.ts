import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CALL_CHANGES } from "@/features/work/inbox/model/useInbox";
import { api, body, type Schemas } from "@/shared/api/client";

export type Call = Schemas["Call"];

export function useSummary(hours: number) {
  return useQuery({
    queryKey: ["summary", hours],
    queryFn: () => body(api.GET("/api/summary", { params: { query: { hours } } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["question", "lead", ...CALL_CHANGES] },
  });
}
