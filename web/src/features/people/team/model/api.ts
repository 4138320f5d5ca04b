import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { PROGRESS_EVENTS } from "@/features/work/tasks/model/progress";
import { invalidate, queryClient } from "@/shared/api/cache";
import { request, type Schemas } from "@/shared/api/client";
import { apiQuery, useAction, useGet } from "@/shared/api/hooks";
import type { Move } from "./moves";
import type { BoardView } from "./view";

export type Card = Schemas["CardOut"];
export type CardDetail = Schemas["CardDetail"];
export type Member = Schemas["MemberOut"];
export type Timeline = Schemas["TeamTimeline"];

const meta = { follows: ["card", "member", ...PROGRESS_EVENTS] };

export const useBoard = (view: BoardView) => useQuery(boardQuery(view));

/** Asks while the page is still being fetched and drawn. */
export function prefetchBoard(view: BoardView): void {
  if (!view.view) void queryClient.prefetchQuery(boardQuery(view));
}

function boardQuery({ q, project, assignee }: BoardView) {
  const query = { q, project, assignee };
  return apiQuery("get", "/api/board", { query, placeholderData: keepPreviousData, meta });
}

export function useTimeline(
  { view, q, project, assignee, scale, start }: BoardView,
  today: string,
) {
  const query = { q, assignee, scale, start, today, ...(view !== "projects" && { project }) };
  return useGet("/api/board/timeline", { query, placeholderData: keepPreviousData, meta });
}

export const useCard = (card_id: string) =>
  useGet("/api/cards/{card_id}", {
    path: { card_id },
    gcTime: 0, // a form must not open on what it held last time
    meta: { follows: ["card.changed", "card.moved", ...PROGRESS_EVENTS] },
  });

const move = ({ id, ...to }: Move) =>
  request("post", "/api/cards/{card_id}/move", { path: { card_id: id }, body: to });

/** Moves are sent in order, and each has settled only when the board has been read again. */
export const useMoveCard = () =>
  useMutation({
    mutationFn: move,
    scope: { id: "moves" },
    onSettled: () => invalidate(["/api/board"]),
  });

export function useCardActions(id: string) {
  const path = { card_id: id };
  return {
    save: useMutation({
      mutationFn: async ({ column, ...change }: Partial<Schemas["NewCard"]>) => {
        await request("patch", "/api/cards/{card_id}", { path, body: change });
        if (column) await move({ id, column });
      },
      meta: { inline: true },
    }),
    escalate: useAction("post", "/api/cards/{card_id}/task", { path, inline: true }),
    unlink: useAction("delete", "/api/cards/{card_id}/task", { path }),
    remove: useAction("delete", "/api/cards/{card_id}", { path }),
  };
}

export const useMembers = () =>
  useGet("/api/members", {
    meta: { follows: ["member", "card.created", "card.changed", "card.deleted"] },
  });

export function useMemberActions(email: string) {
  return {
    rename: useAction("patch", "/api/members/{email}", { path: { email } }),
    remove: useAction("delete", "/api/members/{email}", { path: { email } }),
  };
}
