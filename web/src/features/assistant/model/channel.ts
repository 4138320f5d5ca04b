import { Centrifuge, State } from "centrifuge";
import { useEffect, useState } from "react";
import { queryClient, restart } from "@/shared/api/cache";
import type { Schemas } from "@/shared/api/client";
import { apiQuery } from "@/shared/api/hooks";
import { Store } from "@/shared/lib/store";
import { JOB_ROUTES } from "../jobseeker/model/api";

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

function hear(event: AgentEvent, offset: number): void {
  if (event.type === "agent.text_delta" || event.type === "agent.activity") {
    const earlier = streamed.get().filter(({ run_id }) => run_id === event.run_id);
    streamed.set([...earlier, { ...event, offset }]);
  }
  if (event.type === "agent.status") void restart(["/api/v1/chat"]);
  if (["agent.finished", "quota.updated", "daily_report"].includes(event.type))
    void restart(JOB_ROUTES);
}

/** Through the cache, which notices a refusal and shows the sign-in form. */
async function getToken(): Promise<string> {
  const asked = apiQuery("get", "/api/v1/realtime/token", { staleTime: 0, gcTime: 0 });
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
      void restart(["/api/v1/chat"]);
      void restart(JOB_ROUTES);
    });
    client.on("subscribing", () => setOnline(false));
    client.on("error", () => setOnline(client.state === State.Connected));
    client.on("disconnected", ({ code }) => {
      if (code !== INVALID_TOKEN) return;
      setOnline(false);
      void restart(["/api/auth/status"]);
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
