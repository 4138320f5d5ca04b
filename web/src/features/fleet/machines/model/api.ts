import { useMutation, useQuery } from "@tanstack/react-query";
import { useIsLoaded } from "@/features/base/areas/model/api";
import { api, body, type Schemas } from "@/shared/api/client";

export type Membership = Schemas["MembershipOut"];
export type Machine = Schemas["MachineOut"];

const meta = { follows: ["machine", "user", "token"] };
const inline = { inline: true };

export function useHub() {
  return useQuery({ queryKey: ["hub"], queryFn: () => body(api.GET("/api/hub")), meta });
}

/** Empty while this machine is alone. */
export function useMachines() {
  return useQuery({
    queryKey: ["machines"],
    queryFn: () => body(api.GET("/api/machines")),
    enabled: useIsLoaded("fleet"),
    meta,
  });
}

export function useStartHub() {
  return useMutation({
    mutationFn: (how: Schemas["NewHub"]) => body(api.POST("/api/hub", { body: how })),
    meta: inline,
  });
}

export function useJoin() {
  return useMutation({
    mutationFn: (code: string) => body(api.POST("/api/hub/join", { body: { code } })),
    meta: inline,
  });
}

export function useCluster() {
  return useMutation({
    mutationFn: (cluster: Schemas["ExistingCluster"]) =>
      body(api.POST("/api/hub/cluster", { body: cluster })),
    meta: inline,
  });
}

export function useInvite() {
  return useMutation({
    mutationFn: (name: string) => body(api.POST("/api/machines", { body: { name } })),
    meta: inline,
  });
}

export function useChangeTerms() {
  return useMutation({
    mutationFn: (terms: Schemas["MachineTerms"]) =>
      body(api.PATCH("/api/hub/terms", { body: terms })),
    meta: inline,
  });
}

export function useRevoke(name: string) {
  return useMutation({
    mutationFn: () => body(api.DELETE("/api/machines/{name}", { params: { path: { name } } })),
  });
}

export function useHubActions() {
  return {
    resync: useMutation({ mutationFn: () => body(api.POST("/api/hub/resync")) }),
    leave: useMutation({ mutationFn: () => body(api.DELETE("/api/hub")) }),
  };
}

export function useMoveTask(task_id: string) {
  const params = { path: { task_id } };
  return useMutation({
    mutationFn: (machine: string) =>
      body(api.POST("/api/tasks/{task_id}/move", { params, body: { machine } })),
    meta: inline,
  });
}
