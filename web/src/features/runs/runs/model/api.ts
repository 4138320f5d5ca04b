import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Run = Schemas["RunOut"];
export type Launch = Schemas["HistoryEntry"];

const at = (run_id: string) => ({ params: { path: { run_id } } });
// Not "run": a working agent's activity would refresh these all the time.
export const RUN_CHANGES = [
  "run.launch_requested",
  "run.launched",
  "run.status_changed",
  "run.ended",
  "run.deleted",
];

export function useAgents() {
  return useQuery({
    queryKey: ["agents"],
    queryFn: () => body(api.GET("/api/agents")),
    staleTime: 10_000,
    meta: { follows: ["setting"] },
  });
}

export function useLiveRuns() {
  return useQuery({
    queryKey: ["runs", "live"],
    queryFn: () => body(api.GET("/api/runs", { params: { query: { live: true, limit: 1000 } } })),
    meta: { follows: RUN_CHANGES },
  });
}

export function useRun(id: string | null | undefined) {
  return useQuery({
    queryKey: ["run", id],
    queryFn: () => body(api.GET("/api/runs/{run_id}", at(id!))),
    enabled: !!id,
    meta: { follows: [...RUN_CHANGES, "run.draft_changed"], about: id ?? undefined },
  });
}

export function useLaunches(query: { task_id?: string; limit: number; offset?: number }) {
  return useQuery({
    queryKey: ["launches", query],
    queryFn: () => listing(api.GET("/api/launches", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["run.launch_requested", "run.launched", "run.ended", "run.deleted"] },
  });
}

export function useRunLog(run_id: string, launch_id: string, machine?: string) {
  return useQuery({
    queryKey: ["run-log", run_id, launch_id, machine],
    queryFn: () =>
      body(
        machine
          ? api.GET("/api/relay/machines/{machine}/runs/{run_id}/log", {
              params: { path: { machine, run_id } },
            })
          : api.GET("/api/runs/{run_id}/log", {
              params: { path: { run_id }, query: { launch_id } },
            }),
      ),
    staleTime: 0,
    meta: { follows: ["run.ended"], about: run_id },
  });
}

export function useTold(run_id: string, launch_id: string) {
  return useQuery({
    queryKey: ["told", run_id, launch_id],
    queryFn: () =>
      body(
        api.GET("/api/runs/{run_id}/prompt", {
          params: { path: { run_id }, query: { launch_id } },
        }),
      ),
    meta: { follows: ["run.launched"], about: run_id },
  });
}

export function useOpenTerminal() {
  return useMutation({
    mutationFn: (terminal: Schemas["NewTerminal"]) =>
      body(api.POST("/api/runs", { body: terminal })),
    meta: { inline: true },
  });
}

export function useRunAction() {
  return useMutation({
    mutationFn: ({ run, action }: { run: Run; action: "stop" | "resume" | "pause" }) =>
      body(api.POST(`/api/runs/{run_id}/${action}`, at(run.id))),
  });
}

export function useDeleteRun() {
  return useMutation({
    mutationFn: (run: Run) => body(api.DELETE("/api/runs/{run_id}", at(run.id))),
  });
}
