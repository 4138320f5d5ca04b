import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "@/shared/api/cache";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { MINUTE } from "@/shared/lib/time";
import { paging } from "@/shared/ui/Pager";

export type Host = Schemas["HostOut"];
export type Sample = Schemas["HostSample"];
export type Audit = Schemas["HostAuditOut"];
export type Hardening = Schemas["HardeningOut"];

const meta = { follows: ["host"] };
/** A check that finds a host as it was leaves no event, and still has new figures. */
const withFigures = { meta, staleTime: 0, refetchInterval: MINUTE };
const inline = { meta: { inline: true } };
const at = (host: string) => ({ params: { path: { host } } });
const refresh = () => queryClient.invalidateQueries({ queryKey: ["hosts"] });

export function useHosts() {
  return useQuery({
    queryKey: ["hosts"],
    queryFn: () => body(api.GET("/api/hosts", { params: { query: { limit: 1000 } } })),
    ...withFigures,
  });
}

export function useHost(id: string) {
  return useQuery({
    queryKey: ["hosts", id],
    queryFn: () => body(api.GET("/api/hosts/{host}", at(id))),
    ...withFigures,
  });
}

export function useHealth(host: string, hours: number) {
  const params = { path: { host }, query: { hours } };
  return useQuery({
    queryKey: ["hosts", host, "health", hours],
    queryFn: () => body(api.GET("/api/hosts/{host}/health", { params })),
    placeholderData: keepPreviousData,
    ...withFigures,
  });
}

export function useLoginKey({ id, key }: Host) {
  return useQuery({
    queryKey: ["host key", id, key],
    queryFn: () => body(api.GET("/api/hosts/{host}/key", at(id))),
  });
}

export function useAudits(host: string, page: number) {
  const params = { path: { host }, query: paging(page) };
  return useQuery({
    queryKey: ["host audits", host, page],
    queryFn: () => listing(api.GET("/api/hosts/{host}/audits", { params })),
    meta,
  });
}

export function useHardenings(id: string) {
  return useQuery({
    queryKey: ["hardenings", id],
    queryFn: () => body(api.GET("/api/hosts/{host}/hardenings", at(id))),
    meta,
  });
}

export function usePreview(id: string, items: string[] | null) {
  return useQuery({
    queryKey: ["hardening preview", id, items],
    queryFn: () =>
      body(api.POST("/api/hosts/{host}/hardening-preview", { ...at(id), body: { items } })),
    gcTime: 0,
  });
}

/** Adds one when there is no id. Either way it is checked at once. */
export function useSaveHost(id: string | undefined) {
  return useMutation({
    mutationFn: async (fields: Schemas["NewHost"]) => {
      const saved = await body(
        id
          ? api.PATCH("/api/hosts/{host}", { ...at(id), body: fields })
          : api.POST("/api/hosts", { body: fields }),
      );
      return body(api.POST("/api/hosts/{host}/check", at(saved.id)));
    },
    onSuccess: refresh,
    ...inline,
  });
}

export function useHostActions(id: string) {
  return {
    check: useMutation({
      mutationFn: () => body(api.POST("/api/hosts/{host}/check", at(id))),
      onSuccess: refresh,
    }),
    trust: useMutation({
      mutationFn: (fingerprint: string) =>
        body(api.POST("/api/hosts/{host}/trust", { ...at(id), body: { fingerprint } })),
    }),
    authorize: useMutation({
      mutationFn: (password: string) =>
        body(api.POST("/api/hosts/{host}/authorize", { ...at(id), body: { password } })),
      gcTime: 0,
      ...inline,
    }),
    audit: useMutation({ mutationFn: () => body(api.POST("/api/hosts/{host}/audits", at(id))) }),
    harden: useMutation({
      mutationFn: (chosen: Schemas["NewHardening"]) =>
        body(api.POST("/api/hosts/{host}/hardenings", { ...at(id), body: chosen })),
      ...inline,
    }),
    openConsole: useMutation({
      mutationFn: () => body(api.POST("/api/hosts/{host}/console", at(id))),
    }),
    startAgent: useMutation({
      mutationFn: (errand: Schemas["NewHostRun"]) =>
        body(api.POST("/api/hosts/{host}/runs", { ...at(id), body: errand })),
      ...inline,
    }),
    remove: useMutation({ mutationFn: () => body(api.DELETE("/api/hosts/{host}", at(id))) }),
  };
}
