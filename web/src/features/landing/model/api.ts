import { useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Landing = Schemas["LandingOut"];

const LOG_REFRESH_MS = 1000;

export function useLandings(query: {
  task_id?: string;
  state?: Landing["state"][];
  limit: number;
}) {
  return useQuery({
    queryKey: ["landings", query],
    queryFn: () => listing(api.GET("/api/landings", { params: { query } })),
    meta: { follows: ["landing.changed"], about: query.task_id },
  });
}

export function useLandingLog({ id: landing_id, task_id, state }: Landing) {
  return useQuery({
    queryKey: ["landing-log", landing_id],
    queryFn: () =>
      body(api.GET("/api/landings/{landing_id}/log", { params: { path: { landing_id } } })),
    // A command's output raises no events, so it is read again for as long as the command runs.
    refetchInterval: state === "verifying" && LOG_REFRESH_MS,
    meta: { follows: ["landing.changed"], about: task_id },
  });
}
