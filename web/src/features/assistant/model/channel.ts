import { Centrifuge, State } from "centrifuge";
import { useEffect, useState } from "react";
import { queryClient, SESSION_KEY } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import { Store } from "@/shared/lib/store";

type AgentEvent = { run_id: string | null } & (
  | { type: "agent.text_delta"; delta: string }
  | ({ type: "agent.activity" } & Schemas["Activity"])
  | { type: "agent.status" | "agent.finished" | "quota.updated" | "daily_report" }
);

/** The text and steps of the newest turn, each with its place in the channel. */
export const streamed = new Store<(AgentEvent & { offset: number })[]>([]);

/** How the server closes a socket whose login has ended. */
const INVALID_TOKEN = 3500;
const RETRY_MS = 5000;

async function refresh(...queryKey: string[]): Promise<void> {
  // A first fetch that is under way may have read the old state, and would not be started again.
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

function hear(event: AgentEvent, offset: number): void {
  if (event.type === "agent.text_delta" || event.type === "agent.activity") {
    const earlier = streamed.get().filter(({ run_id }) => run_id === event.run_id);
    streamed.set([...earlier, { ...event, offset }]);
  }
  if (event.type === "agent.status") void refresh("chat");
  if (["agent.finished", "quota.updated", "daily_report"].includes(event.type))
    void refresh("jobs");
}

/** Through the cache, which notices a refusal and shows the sign-in form. */
async function getToken(): Promise<string> {
  const queryFn = () => body(api.GET("/api/v1/realtime/token"));
  const asked = { queryKey: ["realtime token"], queryFn, staleTime: 0, gcTime: 0 };
  return (await queryClient.fetchQuery(asked)).token;
}

/** Follows the user's channel, and returns whether it is connected. */
export function useChannel(url: string | null): boolean {
  const [online, setOnline] = useState(true);
  useEffect(() => {
    const own = `${location.origin.replace("http", "ws")}/connection/websocket`;
    const client = new Centrifuge(url ?? own, { getToken });
    let retry: number | undefined;
    client.on("publication", ({ data, offset }) => hear(data as AgentEvent, offset ?? 0));
    client.on("subscribed", ({ recovered }) => {
      setOnline(true);
      if (recovered) return;
      streamed.set([]);
      void refresh("chat");
      void refresh("jobs");
    });
    client.on("subscribing", () => setOnline(false));
    client.on("error", () => setOnline(client.state === State.Connected));
    client.on("disconnected", ({ code }) => {
      if (code !== INVALID_TOKEN) return;
      setOnline(false);
      void refresh(...SESSION_KEY);
      // Another tab may have signed in again since.
      client.setToken("");
      retry = window.setTimeout(() => client.connect(), RETRY_MS);
    });
    client.connect();
    return () => {
      clearTimeout(retry);
      client.disconnect();
      streamed.set([]);
    };
  }, [url]);
  return online;
}
