import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { invalidate } from "@/shared/api/cache";
import { request, type Schemas } from "@/shared/api/client";
import { apiQuery, useAction, useGet, useListing } from "@/shared/api/hooks";
import { MINUTE } from "@/shared/lib/time";
import { paging } from "@/shared/ui/Pager";

export type Host = Schemas["HostOut"];
export type Sample = Schemas["HostSample"];
export type Audit = Schemas["HostAuditOut"];
export type Hardening = Schemas["HardeningOut"];

const meta = { follows: ["host"] };
/** A check that finds a host as it was leaves no event, and still has new figures. */
const withFigures = { meta, staleTime: 0, refetchInterval: MINUTE };
const refresh = () => invalidate(["/api/hosts", "/api/hosts/{host}", "/api/hosts/{host}/health"]);

export const useHosts = () => useGet("/api/hosts", { query: { limit: 1000 }, ...withFigures });

export const useHost = (host: string) =>
  useGet("/api/hosts/{host}", { path: { host }, ...withFigures });

export const useHealth = (host: string, hours: number) =>
  useGet("/api/hosts/{host}/health", {
    path: { host },
    query: { hours },
    placeholderData: keepPreviousData,
    ...withFigures,
  });

export const useLoginKey = ({ id, key }: Host) =>
  useGet("/api/hosts/{host}/key", { path: { host: id }, keyedBy: key });

export const useAudits = (host: string, page: number) =>
  useListing("/api/hosts/{host}/audits", { path: { host }, query: paging(page), meta });

export const useHardenings = (host: string) =>
  useGet("/api/hosts/{host}/hardenings", { path: { host }, meta });

export const usePreview = (host: string, items: string[] | null) =>
  useQuery(
    apiQuery("post", "/api/hosts/{host}/hardening-preview", {
      path: { host },
      body: { items },
      gcTime: 0,
    }),
  );

/** Adds one when there is no id. Either way it is checked at once. */
export const useSaveHost = (host: string | undefined) =>
  useMutation({
    mutationFn: async (fields: Schemas["NewHost"]) => {
      const saved = host
        ? await request("patch", "/api/hosts/{host}", { path: { host }, body: fields })
        : await request("post", "/api/hosts", { body: fields });
      return request("post", "/api/hosts/{host}/check", { path: { host: saved.id } });
    },
    onSuccess: refresh,
    meta: { inline: true },
  });

export function useHostActions(host: string) {
  const path = { host };
  return {
    check: useAction("post", "/api/hosts/{host}/check", { path, onSuccess: refresh }),
    trust: useAction("post", "/api/hosts/{host}/trust", { path }),
    authorize: useAction("post", "/api/hosts/{host}/authorize", { path, gcTime: 0, inline: true }),
    audit: useAction("post", "/api/hosts/{host}/audits", { path }),
    harden: useAction("post", "/api/hosts/{host}/hardenings", { path, inline: true }),
    openConsole: useAction("post", "/api/hosts/{host}/console", { path }),
    startAgent: useAction("post", "/api/hosts/{host}/runs", { path, inline: true }),
    remove: useAction("delete", "/api/hosts/{host}", { path }),
  };
}
