import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { saveSetting } from "@/features/base/settings/model/api";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Cost = Schemas["Cost"];
export type UsageGroup = Schemas["UsageGroup"];
export type Grouping = Schemas["Grouping"];
export type Limit = Schemas["LimitOut"];
export type Budget = Schemas["BudgetOut"];

export const useUsage = (query: { by: Grouping; days?: number; project?: string; task?: string }) =>
  useGet("/api/usage", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: ["usage.recorded"] },
  });

export const useLimits = () =>
  useGet("/api/usage/limits", {
    // No event reports use outside Dalang.
    refetchOnWindowFocus: "always",
    meta: {
      follows: ["usage.allowance_changed", "usage.limit_reached", "usage.limit_passed", "setting"],
    },
  });

export const useBrakes = () =>
  useGet("/api/usage/brakes", {
    meta: { follows: ["usage.braked", "usage.brake_changed", "run.launch_requested", "run.ended"] },
  });

export const useBudgets = (task?: string) =>
  useGet("/api/budgets", {
    query: { task },
    meta: { follows: ["usage.recorded", "usage.budget_changed", "setting"] },
  });

export type BudgetChange = Pick<Budget, "scope" | "subject_id" | "period" | "usd">;

/** An amount of 0 removes the budget. */
function changeBudget({ scope, subject_id, period, usd }: BudgetChange): Promise<unknown> {
  switch (scope) {
    case "all":
      return saveSetting("usage.day_budget", usd);
    case "project": {
      const path = { project_id: subject_id ?? "" };
      return usd
        ? request("put", "/api/projects/{project_id}/budget", { path, body: { usd, period } })
        : request("delete", "/api/projects/{project_id}/budget", { path });
    }
    case "task": {
      const path = { task_id: subject_id ?? "" };
      return usd
        ? request("put", "/api/tasks/{task_id}/budget", { path, body: { usd } })
        : request("delete", "/api/tasks/{task_id}/budget", { path });
    }
  }
}

export const useChangeBudget = () =>
  useMutation({ mutationFn: changeBudget, meta: { inline: true } });
