import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { queryClient, SESSION_KEY } from "@/shared/api/cache";
import { api, body, listing, type Listing, type Schemas } from "@/shared/api/client";
import { openSocket } from "@/shared/api/socket";
import { paging } from "@/shared/ui/Pager";

export type Project = Schemas["ClientProject"];
export type Chat = Schemas["ClientChat"];
export type ChatKind = Chat["kind"];

const refresh = (...topic: string[]) =>
  // A first fetch is not restarted by invalidating it, and it may have read the old state.
  queryClient
    .cancelQueries({ queryKey: ["portal", ...topic] })
    .then(() => queryClient.invalidateQueries({ queryKey: ["portal", ...topic] }));

/** Keeps the page live, and says whether it is. The stream has no cursor: a break rereads all. */
export function useSignals(): boolean {
  const [online, setOnline] = useState(true);
  useEffect(() => {
    const socket = openSocket(() => "/api/portal/events");
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const { changed } = JSON.parse(data) as { changed: string };
      void refresh(changed);
      if (changed === "progress") void refresh("projects"); // which holds the counts
    };
    socket.onopen = () => {
      setOnline(true);
      void refresh();
    };
    socket.onclose = () => {
      setOnline(false);
      void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
    };
    return () => {
      socket.onclose = null;
      socket.close();
      queryClient.removeQueries({ queryKey: ["portal"] }); // another client may sign in next
    };
  }, []);
  return online;
}

export const useProjects = () =>
  useQuery({
    queryKey: ["portal", "projects"],
    queryFn: () => body(api.GET("/api/portal/projects")),
  });

const pageOf = (project_id: string, page: number) => ({
  params: { path: { project_id }, query: paging(page) },
});

function useGrowingList<Item>(
  topic: string,
  project: string,
  fetch: (request: ReturnType<typeof pageOf>) => Promise<Listing<Item>>,
) {
  return useInfiniteQuery({
    queryKey: ["portal", topic, "of", project],
    queryFn: ({ pageParam }) => fetch(pageOf(project, pageParam)),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _, page) => (paging(page + 1).offset < total ? page + 1 : null),
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}

export const useWork = (project: string) =>
  useGrowingList("progress", project, (request) =>
    listing(api.GET("/api/portal/projects/{project_id}/progress", request)),
  );

export const useReleases = (project: string) =>
  useGrowingList("changelog", project, (request) =>
    listing(api.GET("/api/portal/projects/{project_id}/changelog", request)),
  );

export const useChats = (project: string) =>
  useGrowingList("chats", project, (request) =>
    listing(api.GET("/api/portal/projects/{project_id}/chats", request)),
  );

const at = (chat_id: string) => ({ params: { path: { chat_id } } });

export const useChat = (id: string) =>
  useQuery({
    queryKey: ["portal", "chats", id],
    queryFn: () => body(api.GET("/api/portal/chats/{chat_id}", at(id))),
  });

export function useStartChat(project_id: string, kind: ChatKind) {
  return useMutation({
    mutationFn: (text: string) =>
      body(
        api.POST("/api/portal/projects/{project_id}/chats", {
          params: { path: { project_id } },
          body: { kind, text },
        }),
      ),
    meta: { inline: true },
  });
}

/** With no text, it asks for the draft. */
export function useContinueChat(id: string) {
  return useMutation({
    mutationFn: (text: string | null) =>
      body(
        text === null
          ? api.POST("/api/portal/chats/{chat_id}/draft", at(id))
          : api.POST("/api/portal/chats/{chat_id}/messages", { ...at(id), body: { text } }),
      ),
    onSuccess: () => refresh("chats"),
    meta: { inline: true },
  });
}
