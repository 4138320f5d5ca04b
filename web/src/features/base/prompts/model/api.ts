import { useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Prompt = Schemas["PromptOut"];

export function usePrompts(project: string) {
  return useQuery({
    queryKey: ["prompts", project],
    queryFn: () => body(api.GET("/api/prompts", { params: { query: { project } } })),
    // No event tells of a commit that was made by hand.
    staleTime: 0,
    refetchOnWindowFocus: "always",
    meta: { follows: ["project", "landing.changed"] },
  });
}
