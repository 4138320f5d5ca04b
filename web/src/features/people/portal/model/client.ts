import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { ofRoutes, queryClient, recheckSession, restart } from "@/shared/api/cache";
import { listingOf, request, send, type Answer, type Schemas, type Url } from "@/shared/api/client";
import { keyOf } from "@/shared/api/hooks";
import { openSocket } from "@/shared/api/socket";
import { paging } from "@/shared/ui/Pager";

export type Project = Schemas["ClientProject"];
export type Chat = Schemas["ClientChat"];
export type ChatKind = Chat["kind"];

/** What each of the server's signals makes stale. */
const ROUTES = {
  projects: ["/api/portal/projects"],
  // The list of projects holds the counts.
  progress: ["/api/portal/projects/{project_id}/progress", "/api/portal/projects"],
  changelog: ["/api/portal/projects/{project_id}/changelog"],
  chats: ["/api/portal/projects/{project_id}/chats", "/api/portal/chats/{chat_id}"],
} satisfies Record<string, Url<"get">[]>;
const ALL_ROUTES = Object.values(ROUTES).flat();

/** Keeps the page live, and says whether it is. The stream has no cursor: a break rereads all. */
export function useSignals(): boolean {
  const [online, setOnline] = useState(true);
  useEffect(() => {
    const socket = openSocket(() => "/api/portal/events");
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const { changed } = JSON.parse(data) as { changed: keyof typeof ROUTES };
      void restart(ROUTES[changed]);
    };
    socket.onopen = () => {
      setOnline(true);
      void restart(ALL_ROUTES);
    };
    socket.onclose = () => {
      setOnline(false);
      recheckSession();
    };
    return () => {
      socket.onclose = null;
      socket.close();
      queryClient.removeQueries(ofRoutes(ALL_ROUTES)); // another client may sign in next
    };
  }, []);
  return online;
}

type ListUrl = `/api/portal/projects/{project_id}/${"progress" | "changelog" | "chats"}`;

function useGrowingList<U extends ListUrl>(url: U, project_id: string) {
  const path = { project_id };
  return useInfiniteQuery({
    queryKey: keyOf(url, { path }),
    queryFn: async ({ pageParam }) =>
      listingOf<Answer<"get", U>[number]>(
        await send("get", url, { path, query: paging(pageParam) }),
      ),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _, page) => (paging(page + 1).offset < total ? page + 1 : null),
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}

export const useWork = (project: string) =>
  useGrowingList("/api/portal/projects/{project_id}/progress", project);

export const useReleases = (project: string) =>
  useGrowingList("/api/portal/projects/{project_id}/changelog", project);

export const useChats = (project: string) =>
  useGrowingList("/api/portal/projects/{project_id}/chats", project);

export const useStartChat = (project_id: string, kind: ChatKind) =>
  useMutation({
    mutationFn: (text: string) =>
      request("post", "/api/portal/projects/{project_id}/chats", {
        path: { project_id },
        body: { kind, text },
      }),
    meta: { inline: true },
  });

/** With no text, it asks for the draft. */
export const useContinueChat = (chat_id: string) =>
  useMutation({
    mutationFn: (text: string | null) =>
      text === null
        ? request("post", "/api/portal/chats/{chat_id}/draft", { path: { chat_id } })
        : request("post", "/api/portal/chats/{chat_id}/messages", {
            path: { chat_id },
            body: { text },
          }),
    onSuccess: () => restart(ROUTES.chats),
    meta: { inline: true },
  });
