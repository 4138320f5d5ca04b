import { useGet } from "@/shared/api/hooks";
import type { Submission } from "@/shared/ui/Form";
import { useAgents } from "./api";

/** The named agent, or else the default one. */
export function useAgent(name: string | null | undefined) {
  return useAgents().data?.find((agent) => (name ? agent.name === name : agent.is_default));
}

export const useAgentModels = (agent: string | undefined) =>
  useGet("/api/agents/{agent}/models", {
    path: { agent: agent! },
    enabled: !!agent,
    staleTime: 300_000,
    meta: { follows: ["setting"] },
  });

/** What `ModelFields` holds. */
export const readModel = ({ text }: Submission) => ({
  model: text("model").trim() || null,
  effort: text("effort") || null,
});

export const modelLabel = ({ model, effort }: { model: string | null; effort: string | null }) =>
  [model, effort && `${effort} effort`].filter(Boolean).join(", ");
