import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Prompt = Schemas["PromptOut"];

export const usePrompts = (project: string) =>
  useGet("/api/prompts", {
    query: { project },
    // No event reports a commit that was made by hand.
    staleTime: 0,
    refetchOnWindowFocus: "always",
    meta: { follows: ["project", "landing.changed"] },
  });
