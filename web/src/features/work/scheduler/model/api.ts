import { keepPreviousData } from "@tanstack/react-query";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type Autopilot = Schemas["AutopilotOut"];
export type QueuedTask = Schemas["QueuedTask"];

const PLACES_CHANGE = ["project", "setting", "run.launch_requested", "run.ended"];

export const useAutopilots = () => useGet("/api/autopilot", { meta: { follows: PLACES_CHANGE } });

export const useQueue = (limit: number) =>
  useListing("/api/autopilot/queue", {
    query: { limit },
    placeholderData: keepPreviousData,
    meta: { follows: [...PLACES_CHANGE, "task", "landing.changed"] },
  });
