import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { saveSettings } from "@/features/base/settings/model/api";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type LeadStatus = Schemas["LeadStatus"];
export type OptIn = Schemas["OptInOut"];
export type Decision = Schemas["DecisionOut"];
export type Chain = Schemas["ChainOut"];

export function useLead() {
  return useQuery({
    queryKey: ["lead"],
    queryFn: () => body(api.GET("/api/lead")),
    staleTime: 0,
    meta: { follows: ["lead", "setting", "project", "autopilot.hold_lifted"] },
  });
}

export function useDecisions(query: { limit: number; offset: number }) {
  return useQuery({
    queryKey: ["decisions", query],
    queryFn: () => listing(api.GET("/api/lead/decisions", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["lead.decided", "lead.overridden"] },
  });
}

export function useChains(limit: number) {
  return useQuery({
    queryKey: ["chains", limit],
    queryFn: () => body(api.GET("/api/lead/chains", { params: { query: { limit } } })),
    meta: { follows: ["lead.decided", "lead.chain_changed"] },
  });
}

export function useChangeOptIn(project_id: string) {
  return useMutation({
    mutationFn: (change: Schemas["OptInChange"]) =>
      body(
        api.PUT("/api/projects/{project_id}/lead", {
          params: { path: { project_id } },
          body: change,
        }),
      ),
  });
}

/** Each is a setting of its own, so saving these can never lift a pause. */
export function useChangeLeadSettings() {
  return useMutation({
    mutationFn: (values: Record<string, unknown>) =>
      saveSettings(
        Object.fromEntries(Object.entries(values).map(([name, value]) => [`lead.${name}`, value])),
      ),
  });
}

export function usePulse(project_id: string) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/projects/{project_id}/lead/pulse", { params: { path: { project_id } } })),
  });
}

/** Whether the work that rests on a decision is on its target, and can be taken off again. */
export function useHasLanded(task_id: string | null) {
  const query = { task_id, standing: true };
  return useQuery({
    queryKey: ["landed", task_id],
    queryFn: () => body(api.GET("/api/landings", { params: { query } })),
    enabled: !!task_id,
    select: ([landing]) =>
      landing && (landing.actions.includes("revert") ? "revertable" : "landed"),
    meta: { follows: ["landing.changed"] },
  }).data;
}

export function useOverride(decision_id: string) {
  return useMutation({
    mutationFn: (answer: Schemas["Override"]) =>
      body(
        api.POST("/api/lead/decisions/{decision_id}/override", {
          params: { path: { decision_id } },
          body: answer,
        }),
      ),
    meta: { inline: true },
  });
}
