import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { atTask } from "@/features/work/tasks/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Landing = Schemas["LandingOut"];
export type Trial = Schemas["TrialOut"];
export type Policy = Schemas["PolicyOut"];
/** A project's policy, or one task's over it. */
export type PolicyOwner = { project_id: string } | { task_id: string };

const LOG_REFRESH_MS = 1000;

/** What can be done with a landing depends on its task too. */
const LANDING_CHANGES = [
  "landing.changed",
  "task.attempts_changed",
  "task.stage_changed",
  "task.finished",
  "task.deleted",
  "task.restored",
];

export function useLandings(query: {
  task_id?: string;
  state?: Landing["state"][];
  standing?: boolean;
  limit: number;
  offset?: number;
}) {
  return useQuery({
    queryKey: ["landings", query],
    queryFn: () => listing(api.GET("/api/landings", { params: { query } })),
    placeholderData: query.task_id ? undefined : keepPreviousData,
    meta: {
      follows: [...LANDING_CHANGES, ...(query.task_id ? ["task", "run.status_changed"] : [])],
      about: query.task_id,
    },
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

export function useTrials(query: { limit: number; landing_id?: string }) {
  return useQuery({
    queryKey: ["trials", query],
    queryFn: () => listing(api.GET("/api/trials", { params: { query } })),
    meta: { follows: ["landing.trial_changed"] },
  });
}

export function useTrialLog({ id: trial_id, outcome }: Trial) {
  return useQuery({
    queryKey: ["trial-log", trial_id, outcome],
    queryFn: () => body(api.GET("/api/trials/{trial_id}/log", { params: { path: { trial_id } } })),
    placeholderData: keepPreviousData,
    refetchInterval: outcome === "running" && LOG_REFRESH_MS,
  });
}

export function useLandTasks() {
  return useMutation({
    mutationFn: (landings: Schemas["NewLandings"]) =>
      body(api.POST("/api/landings", { body: landings })),
  });
}

export function useLandingAction(landing_id: string) {
  const at = { params: { path: { landing_id } } };
  return useMutation({
    mutationFn: (action: "withdraw" | "revert") =>
      body(
        action === "revert"
          ? api.POST("/api/landings/{landing_id}/revert", at)
          : api.DELETE("/api/landings/{landing_id}", at),
      ),
  });
}

export function useRepair(taskId: string) {
  return useMutation({
    mutationFn: (by: Schemas["NewRepair"]["by"]) =>
      body(api.POST("/api/tasks/{task_id}/repair", { ...atTask(taskId), body: { by } })),
  });
}

export function usePolicy(path: PolicyOwner) {
  return useQuery({
    queryKey: ["landing-policy", path],
    queryFn: () =>
      body(
        "task_id" in path
          ? api.GET("/api/tasks/{task_id}/landing-policy", { params: { path } })
          : api.GET("/api/projects/{project_id}/landing-policy", { params: { path } }),
      ),
    meta: { follows: ["landing.policy_changed"] },
  });
}

export function useChangePolicy(path: PolicyOwner) {
  return useMutation({
    mutationFn: (change: Schemas["PolicyChange"]) =>
      body(
        "task_id" in path
          ? api.PATCH("/api/tasks/{task_id}/landing-policy", { params: { path }, body: change })
          : api.PATCH("/api/projects/{project_id}/landing-policy", {
              params: { path },
              body: change,
            }),
      ),
    meta: { inline: true },
  });
}
