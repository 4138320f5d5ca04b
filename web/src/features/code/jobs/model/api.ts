import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import type { Task } from "@/features/work/tasks/model/api";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";

export type Prd = Schemas["PrdOut"];
export type Escalation = Schemas["EscalationOut"];
export type Target = Schemas["Escalate"]["target"];
export type JobKind = Schemas["NewProjectJob"]["kind"];

const CHANGES = ["task", "landing.changed", "project"];

function useOpenTask() {
  const navigate = useNavigate();
  return ({ id }: Task) => navigate({ to: "/tasks/$taskId", params: { taskId: id } });
}

export const usePrds = (project?: string) =>
  useGet("/api/prds", { query: { project }, staleTime: 0, meta: { follows: CHANGES } });

export const useJobs = (project?: string) =>
  useListing("/api/jobs", {
    query: { project, limit: 50 },
    meta: { follows: [...CHANGES, ...RUN_CHANGES] },
  });

export const useStartJob = () =>
  useAction("post", "/api/jobs", { onSuccess: useOpenTask(), inline: true });

export const useTakePrd = ({ project_id, path: prd }: Prd) =>
  useMutation({
    mutationFn: (flow: "feature" | "goal") =>
      request("post", "/api/projects/{project_id}/prds/tasks", {
        path: { project_id },
        body: { prd, flow },
      }),
    onSuccess: useOpenTask(),
  });

export const useBreakdown = (task_id: string) =>
  useGet("/api/tasks/{task_id}/breakdown", {
    path: { task_id },
    staleTime: 0,
    meta: { follows: ["task"] },
  });

export const useEscalation = (task_id: string) =>
  useGet("/api/tasks/{task_id}/escalation", { path: { task_id }, meta: { follows: CHANGES } });

export const useEscalate = (task_id: string) =>
  useAction("post", "/api/tasks/{task_id}/escalation", { path: { task_id }, inline: true });

export const useCleanUp = (task_id: string) =>
  useAction("post", "/api/tasks/{task_id}/escalation/clean-up", {
    path: { task_id },
    onSuccess: useOpenTask(),
  });
