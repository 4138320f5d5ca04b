import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { request, type Schemas } from "@/shared/api/client";
import { useListing } from "@/shared/api/hooks";

export type Message = Schemas["MessageOut"];

export const useMessages = (run_id: string) =>
  useListing("/api/runs/{run_id}/messages", {
    path: { run_id },
    meta: { follows: ["message"], about: run_id },
  });

export const useSendMessage = (run_id: string, machine?: string) =>
  useMutation({
    mutationFn: (text: string) =>
      machine
        ? request("post", "/api/relay/machines/{machine}/runs/{run_id}/messages", {
            path: { machine, run_id },
            body: { text },
          })
        : request("post", "/api/runs/{run_id}/messages", { path: { run_id }, body: { text } }),
    // No list here follows its delivery.
    onSuccess: () => machine && toast(`${machine} has the message.`),
  });

export const useMessageAction = ({ run_id, id: message_id }: Message) =>
  useMutation({
    mutationFn: (action: "send-now" | "cancel") =>
      request("post", `/api/runs/{run_id}/messages/{message_id}/${action}`, {
        path: { run_id, message_id },
      }),
  });
