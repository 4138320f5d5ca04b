import { keepPreviousData, useMutation } from "@tanstack/react-query";
import type { Flow } from "@/features/work/tasks/model/flows";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";

export type Subagent = Schemas["SubagentOut"];
export type Catalog = Schemas["Catalog"];
export type Orchestration = Schemas["OrchestrationOut"];

const meta = { follows: ["subagent"] };

export const useSubagents = (project?: string) =>
  useGet("/api/subagents", { query: { project }, placeholderData: keepPreviousData, meta });

export const useCatalog = (project?: string) =>
  useGet("/api/subagent-catalog", { query: { project }, staleTime: 60_000 });

export const useChangeSubagent = (name: string, project?: string, options?: { inline: true }) =>
  useAction("patch", "/api/subagents/{name}", { path: { name }, query: { project }, ...options });

export const useMetrics = (project?: string) =>
  useGet("/api/subagent-metrics", { query: { project }, meta });

export const useInvocations = (project?: string) =>
  useGet("/api/subagent-invocations", { query: { project, limit: 20 }, meta });

export const useOrchestrations = (agent: string) =>
  useGet("/api/orchestrations", { query: { agent }, meta });

/** With no phases, it is switched off. */
export function useOrchestrate(flow: Flow, agent: string) {
  const path = { flow };
  return useMutation({
    mutationFn: (phases?: Schemas["NewOrchestration"]["phases"]) =>
      phases
        ? request("put", "/api/orchestrations/{flow}", { path, body: { agent, phases } })
        : request("delete", "/api/orchestrations/{flow}", { path, query: { agent } }),
    meta: { inline: true },
  });
}
