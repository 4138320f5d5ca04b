import { useMutation, useQuery } from "@tanstack/react-query";
import { useIsLoaded } from "@/features/base/areas/model/api";
import { api, body, type Schemas } from "@/shared/api/client";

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
const of = (machine: string) => ({ params: { path: { machine } } });
const runOf = (machine: string, run_id: string) => ({ params: { path: { machine, run_id } } });

export function usePresence() {
  return useQuery({
    queryKey: ["presence"],
    queryFn: () => body(api.GET("/api/relay/presence")),
    meta: { follows: [...OF_OTHERS, "task.many_arrived"] },
  });
}

export function useRemoteInbox() {
  return useQuery({
    queryKey: ["remote-inbox"],
    enabled: useIsLoaded("fleet"),
    queryFn: () => body(api.GET("/api/relay/questions")),
    // No event says that a machine answers again.
    refetchInterval: ({ state }) => (state.data?.unreachable.length ? 10_000 : false),
    meta,
  });
}

export function useGrants() {
  return useQuery({
    queryKey: ["relay-grants"],
    queryFn: () => body(api.GET("/api/relay/grants")),
    meta: { follows: ["relay.granted", "relay.grant_ended", "user", "token"] },
  });
}

export function useGrant() {
  return useMutation({
    mutationFn: ({ machine, ...terms }: Schemas["NewRelayGrant"] & { machine: string }) =>
      body(api.PUT("/api/relay/grants/{machine}", { ...of(machine), body: terms })),
    meta: { inline: true },
  });
}

export function useEndGrant(machine: string) {
  return useMutation({
    mutationFn: () => body(api.DELETE("/api/relay/grants/{machine}", of(machine))),
  });
}

export function useRemoteRun(machine: string, id: string) {
  return useQuery({
    queryKey: ["remote-run", machine, id],
    queryFn: () => body(api.GET("/api/relay/machines/{machine}/runs/{run_id}", runOf(machine, id))),
    meta,
  });
}

export function useStopRemoteRun(machine: string, id: string) {
  return useMutation({
    mutationFn: () =>
      body(api.POST("/api/relay/machines/{machine}/runs/{run_id}/stop", runOf(machine, id))),
  });
}

/** Read afresh each time that it is opened. */
export function useCollectedLog(machine: string) {
  return useQuery({
    queryKey: ["collected-log", machine],
    queryFn: () => body(api.GET("/api/relay/machines/{machine}/log", of(machine))),
    gcTime: 0,
  });
}
