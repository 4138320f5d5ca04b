import { useMutation } from "@tanstack/react-query";
import { useIsLoaded } from "@/features/base/areas/model/api";
import { request, type Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";

export type Grant = Schemas["RelayGrantOut"];
export type Grantable = NonNullable<Schemas["NewRelayGrant"]["capabilities"]>[number];
export type MachinePresence = Schemas["MachinePresence"];

const OF_OTHERS = [
  "relay.presence_changed",
  "machine.peer_changed",
  "machine.link_changed",
  "machine.revoked",
  "machine.membership_changed",
];
const meta = { follows: OF_OTHERS };

export const usePresence = () =>
  useGet("/api/relay/presence", { meta: { follows: [...OF_OTHERS, "task.many_arrived"] } });

export const useRemoteInbox = () =>
  useGet("/api/relay/questions", {
    enabled: useIsLoaded("fleet"),
    // No event says that a machine answers again.
    refetchInterval: ({ state }) => (state.data?.unreachable.length ? 10_000 : false),
    meta,
  });

export const useGrants = () =>
  useGet("/api/relay/grants", {
    meta: { follows: ["relay.granted", "relay.grant_ended", "user", "token"] },
  });

export const useGrant = () =>
  useMutation({
    mutationFn: ({ machine, ...terms }: Schemas["NewRelayGrant"] & { machine: string }) =>
      request("put", "/api/relay/grants/{machine}", { path: { machine }, body: terms }),
    meta: { inline: true },
  });

export const useRemoteRun = (machine: string, run_id: string) =>
  useGet("/api/relay/machines/{machine}/runs/{run_id}", { path: { machine, run_id }, meta });

/** Read afresh each time that it is opened. */
export const useCollectedLog = (machine: string) =>
  useGet("/api/relay/machines/{machine}/log", { path: { machine }, gcTime: 0 });
