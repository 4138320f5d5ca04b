import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { PROGRESS_EVENTS } from "@/features/work/tasks/model/progress";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import { paging } from "@/shared/ui/Pager";
import type { TriageView } from "./view";

export type Ticket = Schemas["TicketOut"];
export type TicketDetail = Schemas["TicketDetail"];
export type Desk = Schemas["DeskOut"];

const at = (ticket_id: string) => ({ params: { path: { ticket_id } } });
const inline = { inline: true };

export function useTickets({ q, project, state, page }: TriageView) {
  const wanted = state === "all" ? undefined : (state ?? ("new" as const));
  const query = { q, project, state: wanted, ...paging(page) };
  return useQuery({
    queryKey: ["tickets", query],
    queryFn: () => listing(api.GET("/api/tickets", { params: { query } })),
    placeholderData: keepPreviousData,
    meta: { follows: ["ticket", "project", ...PROGRESS_EVENTS] },
  });
}

export function useTicket(id: string) {
  return useQuery({
    queryKey: ["ticket", id],
    queryFn: () => body(api.GET("/api/tickets/{ticket_id}", at(id))),
    meta: { follows: ["ticket.changed", "ticket.filed", ...PROGRESS_EVENTS] },
  });
}

export function useTicketActions(id: string) {
  return {
    accept: useMutation({
      mutationFn: async (how: Schemas["TicketAcceptance"] & { start: boolean }) => {
        const { start, ...acceptance } = how;
        const { task } = await body(
          api.POST("/api/tickets/{ticket_id}/accept", { ...at(id), body: acceptance }),
        );
        const params = { path: { task_id: task!.id } };
        if (start) await body(api.POST("/api/tasks/{task_id}/start", { params }));
      },
    }),
    reject: useMutation({
      mutationFn: (reply: string) =>
        body(api.POST("/api/tickets/{ticket_id}/reject", { ...at(id), body: { reply } })),
      meta: inline,
    }),
    duplicate: useMutation({
      mutationFn: (of: string) =>
        body(api.POST("/api/tickets/{ticket_id}/duplicate", { ...at(id), body: { of } })),
      meta: inline,
    }),
    reply: useMutation({
      mutationFn: (reply: string) =>
        body(api.PUT("/api/tickets/{ticket_id}/reply", { ...at(id), body: { reply } })),
      meta: inline,
    }),
    reopen: useMutation({
      mutationFn: () => body(api.POST("/api/tickets/{ticket_id}/reopen", at(id))),
    }),
    remove: useMutation({ mutationFn: () => body(api.DELETE("/api/tickets/{ticket_id}", at(id))) }),
  };
}

export function useDesks() {
  return useQuery({
    queryKey: ["desks"],
    queryFn: () => body(api.GET("/api/desks")),
    meta: { follows: ["ticket.desk_changed", "project"] },
  });
}

export function useDeskActions(project_id: string) {
  const params = { path: { project_id } };
  return {
    save: useMutation({
      mutationFn: (change: Schemas["DeskChange"]) =>
        body(api.PATCH("/api/desks/{project_id}", { params, body: change })),
      meta: inline,
    }),
    refresh: useMutation({
      mutationFn: () => body(api.POST("/api/desks/{project_id}/refresh", { params })),
    }),
  };
}
