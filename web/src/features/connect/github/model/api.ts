import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export const useGitHubLogin = () => useGet("/api/github", { meta: { follows: ["github"] } });

/** With null, the token is forgotten. */
export const useChangeGitHubLogin = () =>
  useMutation({
    mutationFn: (login: Schemas["NewLogin"] | null) =>
      login ? request("put", "/api/github", { body: login }) : request("delete", "/api/github"),
    meta: { inline: true },
  });
