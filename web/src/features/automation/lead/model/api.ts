import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { saveSettings } from "@/features/base/settings/model/api";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type LeadStatus = Schemas["LeadStatus"];
export type OptIn = Schemas["OptInOut"];
export type Decision = Schemas["DecisionOut"];
export type Chain = Schemas["ChainOut"];

export const useLead = () =>
  useGet("/api/lead", {
    staleTime: 0,
    meta: { follows: ["lead", "setting", "project", "autopilot.hold_lifted"] },
  });

export const useDecisions = (query: { limit: number; offset: number }) =>
  useListing("/api/lead/decisions", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: ["lead.decided", "lead.overridden"] },
  });

export const useChains = (limit: number) =>
  useGet("/api/lead/chains", {
    query: { limit },
    meta: { follows: ["lead.decided", "lead.chain_changed"] },
  });

/** Each is a setting of its own, so saving these can never lift a pause. */
export const useChangeLeadSettings = () =>
  useMutation({
    mutationFn: (values: Record<string, unknown>) =>
      saveSettings(
        Object.fromEntries(Object.entries(values).map(([name, value]) => [`lead.${name}`, value])),
      ),
  });

/** Whether the work that rests on a decision is on its target, and can be taken off again. */
export function useHasLanded(task_id: string | null) {
  const query = { task_id, standing: true };
  return useGet("/api/landings", {
    query,
    enabled: !!task_id,
    select: ([landing]) =>
      landing && (landing.actions.includes("revert") ? "revertable" : "landed"),
    meta: { follows: ["landing.changed"] },
  }).data;
}
