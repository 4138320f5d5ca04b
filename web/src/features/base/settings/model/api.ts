import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Setting = Schemas["Setting"];

export function useServerStatus() {
  return useQuery({
    queryKey: ["status"],
    queryFn: () => body(api.GET("/api/status")),
    // No event tells of a configuration file that was broken or mended in an editor.
    refetchOnWindowFocus: "always",
  });
}

export function useSettings() {
  return useQuery({
    queryKey: ["settings"],
    queryFn: () => body(api.GET("/api/settings")),
    staleTime: 0,
    meta: { follows: ["setting"] },
  });
}

/** Null removes the stored value. */
export const saveSetting = (key: string, value: unknown) =>
  body(api.PUT("/api/settings/{key}", { params: { path: { key } }, body: { value } }));

/** By key. If one is refused, none is changed. */
export const saveSettings = (values: Record<string, unknown>) =>
  body(api.PATCH("/api/settings", { body: { values } }));

export function useChangeSetting(key: string) {
  return useMutation({
    mutationFn: (value: unknown) => saveSetting(key, value),
    meta: { inline: true },
  });
}
