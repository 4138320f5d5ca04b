import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { saveSetting } from "@/features/base/settings/model/api";
import { api, body, type Schemas } from "@/shared/api/client";

export type Cost = Schemas["Cost"];
export type UsageGroup = Schemas["UsageGroup"];
export type Grouping = Schemas["Grouping"];
export type Limit = Schemas["LimitOut"];
export type Budget = Schemas["BudgetOut"];

export function useUsage(query: { by: Grouping; days?: number; project?: string; task?: string }) {
  return useQuery({
    queryKey: ["usage", query],
    queryFn: () => body(api.GET("/api/usage", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["usage.recorded"] },
  });
}

export function useLimits() {
  return useQuery({
    queryKey: ["limits"],
    queryFn: () => body(api.GET("/api/usage/limits")),
    // No event tells of use outside Dalang.
    refetchOnWindowFocus: "always",
    meta: {
      follows: ["usage.allowance_changed", "usage.limit_reached", "usage.limit_passed", "setting"],
    },
  });
}

export function useRelease(agent: string) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/usage/limits/{agent}/release", { params: { path: { agent } } })),
  });
}

export function useBrakes() {
  return useQuery({
    queryKey: ["brakes"],
    queryFn: () => body(api.GET("/api/usage/brakes")),
    meta: { follows: ["usage.braked", "usage.brake_changed", "run.launch_requested", "run.ended"] },
  });
}

export function useBudgets(task?: string) {
  return useQuery({
    queryKey: ["budgets", task],
    queryFn: () => body(api.GET("/api/budgets", { params: { query: { task } } })),
    meta: { follows: ["usage.recorded", "usage.budget_changed", "setting"] },
  });
}

export type BudgetChange = Pick<Budget, "scope" | "subject_id" | "period" | "usd">;

/** An amount of 0 removes the budget. */
function changeBudget({ scope, subject_id, period, usd }: BudgetChange): Promise<unknown> {
  switch (scope) {
    case "all":
      return saveSetting("usage.day_budget", usd);
    case "project": {
      const params = { path: { project_id: subject_id ?? "" } };
      const path = "/api/projects/{project_id}/budget";
      return usd
        ? body(api.PUT(path, { params, body: { usd, period } }))
        : body(api.DELETE(path, { params }));
    }
    case "task": {
      const params = { path: { task_id: subject_id ?? "" } };
      const path = "/api/tasks/{task_id}/budget";
      return usd
        ? body(api.PUT(path, { params, body: { usd } }))
        : body(api.DELETE(path, { params }));
    }
  }
}

export function useChangeBudget() {
  return useMutation({ mutationFn: changeBudget, meta: { inline: true } });
}
