import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { paging } from "@/shared/ui/Pager";

export type Assistant = Schemas["AssistantOut"];

const at = (user: string) => ({ params: { path: { user } } });

export function useGateway() {
  return useQuery({
    queryKey: ["assistant gateway"],
    queryFn: () => body(api.GET("/api/assistant-gateway")),
    meta: { follows: ["setting"] },
  });
}

export function useAssistants(page?: number) {
  const query = paging(page);
  return useQuery({
    queryKey: ["assistants", page],
    queryFn: () => listing(api.GET("/api/assistants", { params: { query } })),
    meta: { follows: ["assistant", "setting", "user", "token"] },
  });
}

export function useProvision() {
  return useMutation({
    mutationFn: (wanted: Schemas["Provisioning"]) =>
      body(api.POST("/api/assistants", { body: wanted })),
    meta: { inline: true },
  });
}

export const useCheck = (user: string) =>
  useMutation({ mutationFn: () => body(api.POST("/api/assistants/{user}/check", at(user))) });
export const useRunNow = (user: string) =>
  useMutation({ mutationFn: () => body(api.POST("/api/assistants/{user}/daily-run", at(user))) });
export const useRemove = (user: string) =>
  useMutation({ mutationFn: () => body(api.DELETE("/api/assistants/{user}", at(user))) });

/** All or none. Null resets a setting. */
export function useSaveSettings() {
  return useMutation({
    mutationFn: async (changes: [key: string, value: unknown][]) => {
      const values = Object.fromEntries(changes);
      if (changes.length > 0) await body(api.PATCH("/api/settings", { body: { values } }));
    },
    meta: { inline: true },
  });
}
