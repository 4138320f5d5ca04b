import { keepPreviousData } from "@tanstack/react-query";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type Autopilot = Schemas["AutopilotOut"];
export type QueuedTask = Schemas["QueuedTask"];

const SLOT_CHANGES = ["project", "setting", "run.launch_requested", "run.ended"];

export const useAutopilots = () => useGet("/api/autopilot", { meta: { follows: SLOT_CHANGES } });

export const useQueue = (limit: number) =>
  useListing("/api/autopilot/queue", {
    query: { limit },
    placeholderData: keepPreviousData,
    meta: { follows: [...SLOT_CHANGES, "task", "landing.changed"] },
  });
