import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Setting = Schemas["Setting"];

export const useServerStatus = () =>
  useGet("/api/status", {
    // No event reports a configuration file that was broken or fixed in an editor.
    refetchOnWindowFocus: "always",
  });

export const useSettings = () =>
  useGet("/api/settings", { staleTime: 0, meta: { follows: ["setting"] } });

/** Null removes the stored value. */
export const saveSetting = (key: string, value: unknown) =>
  request("put", "/api/settings/{key}", { path: { key }, body: { value } });

/** By key. If one is refused, none is changed. */
export const saveSettings = (values: Record<string, unknown>) =>
  request("patch", "/api/settings", { body: { values } });

export const useChangeSetting = (key: string) =>
  useMutation({ mutationFn: (value: unknown) => saveSetting(key, value), meta: { inline: true } });
