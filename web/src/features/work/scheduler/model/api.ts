import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Autopilot = Schemas["AutopilotOut"];
export type QueuedTask = Schemas["QueuedTask"];

const PLACES_CHANGE = ["project", "setting", "run.launch_requested", "run.ended"];

export function useAutopilots() {
  return useQuery({
    queryKey: ["autopilots"],
    queryFn: () => body(api.GET("/api/autopilot")),
    meta: { follows: PLACES_CHANGE },
  });
}

export function useQueue(limit: number) {
  return useQuery({
    queryKey: ["autopilot queue", limit],
    queryFn: () => listing(api.GET("/api/autopilot/queue", { params: { query: { limit } } })),
    placeholderData: keepPreviousData,
    meta: { follows: [...PLACES_CHANGE, "task", "landing.changed"] },
  });
}

export function useChangeAutopilot(project_id: string) {
  return useMutation({
    mutationFn: (change: Schemas["AutopilotChange"]) =>
      body(
        api.PUT("/api/projects/{project_id}/autopilot", {
          params: { path: { project_id } },
          body: change,
        }),
      ),
  });
}
