import { useMutation, useQuery } from "@tanstack/react-query";
import { api, ApiError, body, request, type Schemas } from "@/shared/api/client";
import { keyOf } from "@/shared/api/hooks";

export type Center = Schemas["HelpCenter"];
export type Status = Schemas["TicketStatus"];

const PAUSE_MS = 1500;
const PAUSE_AFTER_FAILURE_MS = 15_000;

export const useSendTicket = (project_id: string) =>
  useMutation({
    mutationFn: (form: FormData) =>
      body(
        api.POST("/api/help/projects/{project_id}/tickets", {
          params: { path: { project_id } },
          body: {},
          bodySerializer: () => form,
        }),
      ),
    meta: { inline: true },
  });

/** The server holds each request after the first until the status has changed. */
export const useStatus = (secret: string) =>
  useQuery({
    queryKey: keyOf("/api/help/status", { body: { secret } }),
    queryFn: ({ client, queryKey, signal }): Promise<Status> => {
      const seen = client.getQueryData<Status>(queryKey)?.version;
      return request("post", "/api/help/status", { body: { secret, seen }, signal });
    },
    refetchInterval: ({ state: { error } }) => {
      if (error instanceof ApiError && error.status === 404) return false;
      return error ? PAUSE_AFTER_FAILURE_MS : PAUSE_MS;
    },
  });
