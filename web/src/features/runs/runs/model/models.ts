import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";
import type { Submission } from "@/shared/ui/Form";
import { useAgents } from "./api";

const at = (agent: string) => ({ params: { path: { agent } } });

/** The named agent, or else the default one. */
export function useAgent(name: string | null | undefined) {
  return useAgents().data?.find((agent) => (name ? agent.name === name : agent.is_default));
}

export function useAgentModels(agent: string | undefined) {
  return useQuery({
    queryKey: ["agent-models", agent],
    queryFn: () => body(api.GET("/api/agents/{agent}/models", at(agent!))),
    enabled: !!agent,
    staleTime: 300_000,
    meta: { follows: ["setting"] },
  });
}

export function useSetModelDefaults(agent: string) {
  return useMutation({
    mutationFn: (defaults: Schemas["ModelDefaults"]) =>
      body(api.PATCH("/api/agents/{agent}/models", { ...at(agent), body: defaults })),
    meta: { inline: true },
  });
}

/** What `ModelFields` holds. */
export const readModel = ({ text }: Submission) => ({
  model: text("model").trim() || null,
  effort: text("effort") || null,
});

export const modelLabel = ({ model, effort }: { model: string | null; effort: string | null }) =>
  [model, effort && `${effort} effort`].filter(Boolean).join(", ");
