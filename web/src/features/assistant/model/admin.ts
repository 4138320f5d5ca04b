import { useMutation, useQuery } from "@tanstack/react-query";
import { saveSetting } from "@/features/settings/model/api";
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
    meta: { follows: ["assistant", "setting", "user"] },
  });
}

/** With a password, the user's login is added first. */
export function useProvision() {
  return useMutation({
    mutationFn: async ({
      password,
      ...wanted
    }: Schemas["Provisioning"] & { password?: string }) => {
      const email = wanted.email.trim().toLowerCase();
      if (password && !(await body(api.GET("/api/users"))).some((user) => user.email === email)) {
        await body(api.POST("/api/users", { body: { email, password, role: "user" } }));
      }
      return body(api.POST("/api/assistants", { body: wanted }));
    },
    meta: { inline: true },
  });
}

export const useCheck = (user: string) =>
  useMutation({ mutationFn: () => body(api.POST("/api/assistants/{user}/check", at(user))) });
export const useRunNow = (user: string) =>
  useMutation({ mutationFn: () => body(api.POST("/api/assistants/{user}/daily-run", at(user))) });
export const useRemove = (user: string) =>
  useMutation({ mutationFn: () => body(api.DELETE("/api/assistants/{user}", at(user))) });

/** In the order given. Null resets a setting. */
export function useSaveSettings() {
  return useMutation({
    mutationFn: async (changes: [key: string, value: unknown][]) => {
      for (const [key, value] of changes) await saveSetting(key, value);
    },
    meta: { inline: true },
  });
}
