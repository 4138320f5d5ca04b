import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { PROGRESS_EVENTS } from "@/features/work/tasks/model/progress";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";
import { paging } from "@/shared/ui/Pager";
import type { TriageView } from "./view";

export type Ticket = Schemas["TicketOut"];
export type TicketDetail = Schemas["TicketDetail"];
export type Desk = Schemas["DeskOut"];

export function useTickets({ q, project, state, page }: TriageView) {
  const wanted = state === "all" ? undefined : (state ?? ("new" as const));
  const query = { q, project, state: wanted, ...paging(page) };
  return useListing("/api/tickets", {
    query,
    placeholderData: keepPreviousData,
    meta: { follows: ["ticket", "project", ...PROGRESS_EVENTS] },
  });
}

export const useTicket = (ticket_id: string) =>
  useGet("/api/tickets/{ticket_id}", {
    path: { ticket_id },
    meta: { follows: ["ticket.changed", "ticket.filed", ...PROGRESS_EVENTS] },
  });

export function useTicketActions(ticket_id: string) {
  const path = { ticket_id };
  return {
    accept: useMutation({
      mutationFn: async (how: Schemas["TicketAcceptance"] & { start: boolean }) => {
        const { start, ...acceptance } = how;
        const { task } = await request("post", "/api/tickets/{ticket_id}/accept", {
          path,
          body: acceptance,
        });
        if (start)
          await request("post", "/api/tasks/{task_id}/start", { path: { task_id: task!.id } });
      },
    }),
    reject: useAction("post", "/api/tickets/{ticket_id}/reject", { path, inline: true }),
    duplicate: useAction("post", "/api/tickets/{ticket_id}/duplicate", { path, inline: true }),
    reply: useAction("put", "/api/tickets/{ticket_id}/reply", { path, inline: true }),
    reopen: useAction("post", "/api/tickets/{ticket_id}/reopen", { path }),
    remove: useAction("delete", "/api/tickets/{ticket_id}", { path }),
  };
}

export const useDesks = () =>
  useGet("/api/desks", { meta: { follows: ["ticket.desk_changed", "project"] } });

export function useDeskActions(project_id: string) {
  return {
    save: useAction("patch", "/api/desks/{project_id}", { path: { project_id }, inline: true }),
    refresh: useAction("post", "/api/desks/{project_id}/refresh", { path: { project_id } }),
  };
}
