import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export function useGitHubLogin() {
  return useQuery({
    queryKey: ["github"],
    queryFn: () => body(api.GET("/api/github")),
    meta: { follows: ["github"] },
  });
}

/** With null, the token is forgotten. */
export function useChangeGitHubLogin() {
  return useMutation({
    mutationFn: (login: Schemas["NewLogin"] | null) =>
      body(login ? api.PUT("/api/github", { body: login }) : api.DELETE("/api/github")),
    meta: { inline: true },
  });
}
