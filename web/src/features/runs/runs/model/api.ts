import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { apiQuery, useAction, useGet, useListing } from "@/shared/api/hooks";

export type Run = Schemas["RunOut"];
export type Launch = Schemas["HistoryEntry"];

// Not "run": a working agent's activity would refresh these all the time.
export const RUN_CHANGES = [
  "run.launch_requested",
  "run.launched",
  "run.status_changed",
  "run.ended",
  "run.deleted",
];

export const useAgents = () =>
  useGet("/api/agents", {
    staleTime: 10_000,
    refetchInterval: ({ state }) => (state.data?.some((agent) => agent.is_checking) ? 1000 : false),
    meta: { follows: ["setting"] },
  });

export const useLiveRuns = () =>
  useGet("/api/runs", { query: { live: true, limit: 1000 }, meta: { follows: RUN_CHANGES } });

export const useRun = (id: string | null | undefined) =>
  useGet("/api/runs/{run_id}", {
    path: { run_id: id! },
    enabled: !!id,
    meta: { follows: [...RUN_CHANGES, "run.draft_changed"], about: id ?? undefined },
  });

export const useLaunches = (query: { task_id?: string; limit: number; offset?: number }) =>
  useListing("/api/launches", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: ["run.launch_requested", "run.launched", "run.ended", "run.deleted"] },
  });

export function useRunLog(run_id: string, launch_id: string, machine?: string) {
  const live = { staleTime: 0, meta: { follows: ["run.ended"], about: run_id } };
  return useQuery(
    machine
      ? apiQuery("get", "/api/relay/machines/{machine}/runs/{run_id}/log", {
          path: { machine, run_id },
          keyedBy: launch_id,
          ...live,
        })
      : apiQuery("get", "/api/runs/{run_id}/log", {
          path: { run_id },
          query: { launch_id },
          ...live,
        }),
  );
}

export const useLaunchPrompt = (run_id: string, launch_id: string) =>
  useGet("/api/runs/{run_id}/prompt", {
    path: { run_id },
    query: { launch_id },
    meta: { follows: ["run.launched"], about: run_id },
  });

export const useRunAction = () =>
  useMutation({
    mutationFn: ({ run, action }: { run: Run; action: "stop" | "resume" | "pause" }) =>
      request("post", `/api/runs/{run_id}/${action}`, { path: { run_id: run.id } }),
  });

export const useInterrupt = (run_id: string) =>
  useAction("post", "/api/runs/{run_id}/interrupt", { path: { run_id } });
