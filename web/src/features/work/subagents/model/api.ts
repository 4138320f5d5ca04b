import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import type { Flow } from "@/features/work/tasks/model/flows";
import { api, body, type Schemas } from "@/shared/api/client";

export type Subagent = Schemas["SubagentOut"];
export type Catalog = Schemas["Catalog"];
export type Orchestration = Schemas["OrchestrationOut"];

const meta = { follows: ["subagent"] };
const inline = { inline: true };

export function useSubagents(project?: string) {
  return useQuery({
    queryKey: ["subagents", project],
    queryFn: () => body(api.GET("/api/subagents", { params: { query: { project } } })),
    placeholderData: keepPreviousData,
    meta,
  });
}

export function useCatalog(project?: string) {
  return useQuery({
    queryKey: ["subagent catalog", project],
    queryFn: () => body(api.GET("/api/subagent-catalog", { params: { query: { project } } })),
    staleTime: 60_000,
  });
}

export function useAddSubagent(project?: string) {
  return useMutation({
    mutationFn: (added: Schemas["NewSubagent"]) =>
      body(api.POST("/api/subagents", { params: { query: { project } }, body: added })),
    meta: inline,
  });
}

export function useChangeSubagent(name: string, project?: string, options?: { inline: true }) {
  const params = { path: { name }, query: { project } };
  return useMutation({
    mutationFn: (change: Schemas["SubagentChange"]) =>
      body(api.PATCH("/api/subagents/{name}", { params, body: change })),
    meta: options,
  });
}

export function useRemoveSubagent(name: string, project?: string) {
  const params = { path: { name }, query: { project } };
  return useMutation({ mutationFn: () => body(api.DELETE("/api/subagents/{name}", { params })) });
}

export function useMetrics(project?: string) {
  return useQuery({
    queryKey: ["subagent metrics", project],
    queryFn: () => body(api.GET("/api/subagent-metrics", { params: { query: { project } } })),
    meta,
  });
}

export function useInvocations(project?: string) {
  const query = { project, limit: 20 };
  return useQuery({
    queryKey: ["subagent invocations", project],
    queryFn: () => body(api.GET("/api/subagent-invocations", { params: { query } })),
    meta,
  });
}

export function useRate(invocation_id: string) {
  return useMutation({
    mutationFn: (rating: Schemas["Rating"]) =>
      body(
        api.PUT("/api/subagent-invocations/{invocation_id}/rating", {
          params: { path: { invocation_id } },
          body: { rating },
        }),
      ),
  });
}

export function useOrchestrations(agent: string) {
  return useQuery({
    queryKey: ["orchestrations", agent],
    queryFn: () => body(api.GET("/api/orchestrations", { params: { query: { agent } } })),
    meta,
  });
}

/** With no phases, it is switched off. */
export function useOrchestrate(flow: Flow, agent: string) {
  const path = { flow };
  return useMutation({
    mutationFn: (phases?: Schemas["NewOrchestration"]["phases"]) =>
      body(
        phases
          ? api.PUT("/api/orchestrations/{flow}", { params: { path }, body: { agent, phases } })
          : api.DELETE("/api/orchestrations/{flow}", { params: { path, query: { agent } } }),
      ),
    meta: inline,
  });
}
