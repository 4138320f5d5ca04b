import type { Query } from "@tanstack/react-query";
import { useEffect } from "react";
import { Store } from "@/shared/lib/store";
import { queryClient, recheckSession } from "./cache";
import type { Schemas } from "./client";
import { connection } from "./outage";
import { openSocket } from "./socket";

export type LoggedEvent = Schemas["LoggedEvent"];

/** Busy agents cost each query a few refreshes a second at most. */
const REFRESH_PAUSE_MS = 200;

export const latestEvent = new Store<LoggedEvent | undefined>(undefined);

function follows({ meta }: Query, event: LoggedEvent): boolean {
  // A URL may hold only the start of an id.
  const about = meta?.about;
  if (about && ![event.task_id, event.run_id].some((id) => id?.startsWith(about))) return false;
  return !!meta?.follows?.some((name) => `${event.type}.`.startsWith(`${name}.`));
}

const stale = new Set<Query>();
const refreshing = new Set<Query>();

/** Each query refreshes at its own pace, so a slow diff never holds up a status. */
async function refresh(query: Query): Promise<void> {
  stale.add(query);
  if (refreshing.has(query)) return;
  refreshing.add(query);
  while (stale.has(query)) {
    // A fetch that is under way may have read the old state.
    await query.promise?.catch(() => undefined);
    stale.delete(query);
    await queryClient.invalidateQueries({ predicate: (other) => other === query });
    await new Promise((resolve) => setTimeout(resolve, query.meta?.pauseMs ?? REFRESH_PAUSE_MS));
  }
  refreshing.delete(query);
}

/** The tab's one event socket. After a break it goes on from the last event that it saw. */
export function useEventStream(after: number): void {
  useEffect(() => {
    let cursor = after;
    const socket = openSocket(() => `/api/events?after=${cursor}`);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const event = JSON.parse(data) as LoggedEvent;
      cursor = event.id;
      latestEvent.set(event);
      const affected = queryClient.getQueryCache().findAll({ predicate: (q) => follows(q, event) });
      for (const query of affected) void refresh(query);
    };
    socket.onopen = () => {
      connection.set("live");
      void queryClient.invalidateQueries({ predicate: ({ state }) => state.status === "error" });
    };
    socket.onclose = () => {
      connection.set("offline");
      recheckSession();
    };
    return () => {
      socket.onclose = null;
      socket.close();
    };
  }, [after]);
}
