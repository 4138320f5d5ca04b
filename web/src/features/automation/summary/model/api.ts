import { keepPreviousData } from "@tanstack/react-query";
import { CALL_CHANGES } from "@/features/work/inbox/model/useInbox";
import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Call = Schemas["Call"];

export const useSummary = (hours: number) =>
  useGet("/api/summary", {
    query: { hours },
    placeholderData: keepPreviousData,
    meta: { follows: ["question", "lead", ...CALL_CHANGES] },
  });
