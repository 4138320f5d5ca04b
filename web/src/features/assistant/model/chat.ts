import { useMutation, useQuery } from "@tanstack/react-query";
import { invalidate } from "@/shared/api/cache";
import { api, ApiError, body, request, type Schemas } from "@/shared/api/client";
import { keyOf, useAction } from "@/shared/api/hooks";
import { useStore } from "@/shared/lib/store";
import { streamed } from "./channel";

export type Me = Schemas["EndUserOut"];
export type Turn = Schemas["TurnOut"];

/** How the agent knows an answer to its question, in any language. */
export const ANSWER = "Jawaban user: ";
export const FILE_TYPES = ".pdf,.doc,.docx,.jpg,.jpeg,.png";
const LARGEST_UPLOAD = 10 * 2 ** 20;

const refresh = () => invalidate(["/api/v1/chat"]);

async function fetchConversation() {
  const stored = await request("get", "/api/v1/chat").catch((error: unknown) => {
    if (error instanceof ApiError && error.code === "agent_not_provisioned")
      void invalidate(["/api/v1/me"]);
    throw error;
  });
  // Centrifugo's place is not known to the server. The turn's end corrects any overlap.
  return { ...stored, offset: stored.offset ?? streamed.get().at(-1)?.offset ?? 0 };
}

/** The stored conversation, and what has been streamed since it was read. */
export function useConversation() {
  const { data, error, refetch } = useQuery({
    queryKey: keyOf("/api/v1/chat"),
    queryFn: fetchConversation,
  });
  const since = useStore(streamed).filter(({ offset }) => offset > (data?.offset ?? 0));
  const turns = data?.turns.map((turn): Turn => {
    if (turn.state !== "running") return turn;
    const own = since.filter(({ run_id }) => run_id === turn.run_id);
    return {
      ...turn,
      text: turn.text + own.map((event) => ("delta" in event ? event.delta : "")).join(""),
      activities: [...turn.activities, ...own.filter((event) => event.type === "agent.activity")],
    };
  });
  return { data: data && turns && { ...data, turns }, error, refetch };
}

export const useSend = () =>
  useAction("post", "/api/v1/chat", { onSuccess: refresh, inline: true });

export const useChatAction = () =>
  useMutation({
    mutationFn: (action: "stop" | "session") => request("post", `/api/v1/chat/${action}`),
    onSuccess: refresh,
    meta: { inline: true },
  });

export const useUpload = () =>
  useMutation({
    mutationFn: async (file: File) => {
      if (file.size > LARGEST_UPLOAD) throw new ApiError(413, "large_upload", "");
      const form = new FormData();
      form.set("file", file);
      return body(api.POST("/api/v1/upload", { body: {}, bodySerializer: () => form }));
    },
    meta: { inline: true },
  });

/** The address may be that of noVNC's own page, beside which websockify listens. */
export async function screenSocket(): Promise<string> {
  const url = new URL((await request("get", "/api/v1/realtime/vnc")).url.replace(/^http/, "ws"));
  url.pathname = url.pathname.replace(/\/([^/]*\.html)?$/, "/websockify");
  url.hash = "";
  return url.href;
}
