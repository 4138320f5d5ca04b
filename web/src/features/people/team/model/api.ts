import { keepPreviousData, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { PROGRESS_EVENTS } from "@/features/work/tasks/model/progress";
import { queryClient } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import type { Move } from "./moves";
import type { BoardView } from "./view";

export type Card = Schemas["CardOut"];
export type CardDetail = Schemas["CardDetail"];
export type Member = Schemas["MemberOut"];
export type Timeline = Schemas["TeamTimeline"];

const meta = { follows: ["card", "member", ...PROGRESS_EVENTS] };
const at = (card_id: string) => ({ params: { path: { card_id } } });

export const useBoard = (view: BoardView) => useQuery(boardQuery(view));

/** Asks while the page is still being fetched and drawn. */
export function prefetchBoard(view: BoardView): void {
  if (!view.view) void queryClient.prefetchQuery(boardQuery(view));
}

function boardQuery({ q, project, assignee }: BoardView) {
  const query = { q, project, assignee };
  return queryOptions({
    queryKey: ["board", query],
    queryFn: () => body(api.GET("/api/board", { params: { query } })),
    placeholderData: keepPreviousData,
    meta,
  });
}

export function useTimeline(
  { view, q, project, assignee, scale, start }: BoardView,
  today: string,
) {
  const query = { q, assignee, scale, start, today, ...(view !== "projects" && { project }) };
  return useQuery({
    queryKey: ["timeline", query],
    queryFn: () => body(api.GET("/api/board/timeline", { params: { query } })),
    placeholderData: keepPreviousData,
    meta,
  });
}

export function useCard(id: string) {
  return useQuery({
    queryKey: ["card", id],
    queryFn: () => body(api.GET("/api/cards/{card_id}", at(id))),
    gcTime: 0, // a form must not open on what it held last time
    meta: { follows: ["card.changed", "card.moved", ...PROGRESS_EVENTS] },
  });
}

const move = ({ id, ...to }: Move) =>
  body(api.POST("/api/cards/{card_id}/move", { ...at(id), body: to }));

/** Moves are sent in order, and each has settled only when the board has been read again. */
export function useMoveCard() {
  return useMutation({
    mutationFn: move,
    scope: { id: "moves" },
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["board"] }),
  });
}

export function useAddCard() {
  return useMutation({
    mutationFn: (card: Schemas["NewCard"]) => body(api.POST("/api/cards", { body: card })),
    meta: { inline: true },
  });
}

export function useCardActions(id: string) {
  return {
    save: useMutation({
      mutationFn: async ({ column, ...change }: Partial<Schemas["NewCard"]>) => {
        await body(api.PATCH("/api/cards/{card_id}", { ...at(id), body: change }));
        if (column) await move({ id, column });
      },
      meta: { inline: true },
    }),
    escalate: useMutation({
      mutationFn: (how: Schemas["CardEscalation"]) =>
        body(api.POST("/api/cards/{card_id}/task", { ...at(id), body: how })),
      meta: { inline: true },
    }),
    unlink: useMutation({
      mutationFn: () => body(api.DELETE("/api/cards/{card_id}/task", at(id))),
    }),
    remove: useMutation({ mutationFn: () => body(api.DELETE("/api/cards/{card_id}", at(id))) }),
  };
}

export function useMembers() {
  return useQuery({
    queryKey: ["members"],
    queryFn: () => body(api.GET("/api/members")),
    meta: { follows: ["member", "card.created", "card.changed", "card.deleted"] },
  });
}

export function useAddMember() {
  return useMutation({
    mutationFn: (member: Schemas["NewMember"]) => body(api.POST("/api/members", { body: member })),
    meta: { inline: true },
  });
}

export function useMemberActions(email: string) {
  const params = { path: { email } };
  return {
    rename: useMutation({
      mutationFn: (name: string) =>
        body(api.PATCH("/api/members/{email}", { params, body: { name } })),
    }),
    remove: useMutation({ mutationFn: () => body(api.DELETE("/api/members/{email}", { params })) }),
  };
}
