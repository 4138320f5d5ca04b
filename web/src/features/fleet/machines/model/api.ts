import { useIsLoaded } from "@/features/base/areas/model/api";
import type { Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";

export type Membership = Schemas["MembershipOut"];
export type Machine = Schemas["MachineOut"];

const meta = { follows: ["machine", "user", "token"] };

export const useHub = () => useGet("/api/hub", { meta });

/** Empty while this machine is alone. */
export const useMachines = () => useGet("/api/machines", { enabled: useIsLoaded("fleet"), meta });

export const useStartHub = () => useAction("post", "/api/hub", { meta: { inline: true } });

export const useJoin = () => useAction("post", "/api/hub/join", { meta: { inline: true } });

export const useCluster = () => useAction("post", "/api/hub/cluster", { meta: { inline: true } });

export const useInvite = () => useAction("post", "/api/machines", { meta: { inline: true } });

export const useChangeTerms = () =>
  useAction("patch", "/api/hub/terms", { meta: { inline: true } });

export const useRevoke = (name: string) =>
  useAction("delete", "/api/machines/{name}", { path: { name } });

export function useHubActions() {
  return {
    resync: useAction("post", "/api/hub/resync"),
    leave: useAction("delete", "/api/hub"),
  };
}

export const useMoveTask = (task_id: string) =>
  useAction("post", "/api/tasks/{task_id}/move", { path: { task_id }, meta: { inline: true } });
