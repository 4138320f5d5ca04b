import { useMutation } from "@tanstack/react-query";
import { saveSettings } from "@/features/base/settings/model/api";
import type { Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";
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

/** All or none. Null resets a setting. */
export const useSaveSettings = () =>
  useMutation({
    mutationFn: async (changes: [key: string, value: unknown][]) => {
      const values = Object.fromEntries(changes);
      if (changes.length > 0) await saveSettings(values);
    },
    meta: { inline: true },
  });
