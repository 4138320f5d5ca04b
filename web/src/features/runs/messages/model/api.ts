import { useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import { api, body, listing, type Schemas } from "@/shared/api/client";

export type Message = Schemas["MessageOut"];

export function useMessages(run_id: string) {
  return useQuery({
    queryKey: ["messages", run_id],
    queryFn: () =>
      listing(api.GET("/api/runs/{run_id}/messages", { params: { path: { run_id } } })),
    meta: { follows: ["message"], about: run_id },
  });
}

export function useSendMessage(run_id: string, machine?: string) {
  return useMutation({
    mutationFn: (text: string) =>
      body(
        machine
          ? api.POST("/api/relay/machines/{machine}/runs/{run_id}/messages", {
              params: { path: { machine, run_id } },
              body: { text },
            })
          : api.POST("/api/runs/{run_id}/messages", {
              params: { path: { run_id } },
              body: { text },
            }),
      ),
    // No list here follows its delivery.
    onSuccess: () => machine && toast(`${machine} has the message.`),
  });
}

export function useMessageAction({ run_id, id: message_id }: Message) {
  return useMutation({
    mutationFn: (action: "send-now" | "cancel") =>
      body(
        api.POST(`/api/runs/{run_id}/messages/{message_id}/${action}`, {
          params: { path: { run_id, message_id } },
        }),
      ),
  });
}
