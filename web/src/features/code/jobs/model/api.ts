import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { RUN_CHANGES } from "@/features/runs/runs/model/api";
import { atTask, type Task } from "@/features/work/tasks/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Prd = Schemas["PrdOut"];
export type Escalation = Schemas["EscalationOut"];
export type Target = Schemas["Escalate"]["target"];
export type JobKind = Schemas["NewProjectJob"]["kind"];

const CHANGES = ["task", "landing.changed", "project"];
const inline = { meta: { inline: true } };

function useOpenTask() {
  const navigate = useNavigate();
  return ({ id }: Task) => navigate({ to: "/tasks/$taskId", params: { taskId: id } });
}

export function usePrds(project?: string) {
  return useQuery({
    queryKey: ["prds", project],
    queryFn: () => body(api.GET("/api/prds", { params: { query: { project } } })),
    staleTime: 0,
    meta: { follows: CHANGES },
  });
}

export function useJobs(project?: string) {
  return useQuery({
    queryKey: ["jobs", project],
    queryFn: () => listing(api.GET("/api/jobs", { params: { query: { project, limit: 50 } } })),
    meta: { follows: [...CHANGES, ...RUN_CHANGES] },
  });
}

export function useStartJob() {
  return useMutation({
    mutationFn: (job: Schemas["NewProjectJob"]) => body(api.POST("/api/jobs", { body: job })),
    onSuccess: useOpenTask(),
    ...inline,
  });
}

export function useTakePrd({ project_id, path: prd }: Prd) {
  const params = { path: { project_id } };
  return useMutation({
    mutationFn: (flow: "feature" | "goal") =>
      body(api.POST("/api/projects/{project_id}/prds/tasks", { params, body: { prd, flow } })),
    onSuccess: useOpenTask(),
  });
}

export function useBreakdown(id: string) {
  return useQuery({
    queryKey: ["breakdown", id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/breakdown", atTask(id))),
    staleTime: 0,
    meta: { follows: ["task"] },
  });
}

export function useAcceptBreakdown(id: string) {
  return useMutation({
    mutationFn: (digest: string) =>
      body(api.POST("/api/tasks/{task_id}/breakdown", { ...atTask(id), body: { digest } })),
  });
}

export function useEscalation(id: string) {
  return useQuery({
    queryKey: ["escalation", id],
    queryFn: () => body(api.GET("/api/tasks/{task_id}/escalation", atTask(id))),
    meta: { follows: CHANGES },
  });
}

export function useEscalate(id: string) {
  return useMutation({
    mutationFn: (how: Schemas["Escalate"]) =>
      body(api.POST("/api/tasks/{task_id}/escalation", { ...atTask(id), body: how })),
    ...inline,
  });
}

export function useCleanUp(id: string) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/tasks/{task_id}/escalation/clean-up", { ...atTask(id), body: {} })),
    onSuccess: useOpenTask(),
  });
}
