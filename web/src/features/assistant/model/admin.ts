import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";
import { paging } from "@/shared/ui/Pager";

export type Assistant = Schemas["AssistantOut"];

export const useGateway = () =>
  useGet("/api/assistant-gateway", { meta: { follows: ["setting"] } });

export function useAssistants(page?: number) {
  const query = paging(page);
  return useListing("/api/assistants", {
    query,
    meta: { follows: ["assistant", "setting", "user", "token"] },
  });
}

export const useProvision = () => useAction("post", "/api/assistants", { meta: { inline: true } });

export const useCheck = (user: string) =>
  useAction("post", "/api/assistants/{user}/check", { path: { user } });
export const useRunNow = (user: string) =>
  useAction("post", "/api/assistants/{user}/daily-run", { path: { user } });
export const useRemove = (user: string) =>
  useAction("delete", "/api/assistants/{user}", { path: { user } });

/** All or none. Null resets a setting. */
export const useSaveSettings = () =>
  useMutation({
    mutationFn: async (changes: [key: string, value: unknown][]) => {
      const values = Object.fromEntries(changes);
      if (changes.length > 0) await request("patch", "/api/settings", { body: { values } });
    },
    meta: { inline: true },
  });
