import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type SandboxState = Schemas["SandboxOut"];

export function useSandbox() {
  return useQuery({
    queryKey: ["sandbox"],
    queryFn: () => body(api.GET("/api/sandbox")),
    meta: { follows: ["setting", "sandbox"] },
  });
}

export function useChangeSandbox() {
  return useMutation({
    mutationFn: (change: Schemas["SandboxChange"]) =>
      body(api.PATCH("/api/sandbox", { body: change })),
    meta: { inline: true },
  });
}
