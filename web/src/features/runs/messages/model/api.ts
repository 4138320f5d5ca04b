import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { attach } from "@/features/runs/terminal/model/api";
import { request, type Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";

export type Message = Schemas["MessageOut"];

export const useMessages = (run_id: string) =>
  useListing("/api/runs/{run_id}/messages", {
    path: { run_id },
    meta: { follows: ["message"], about: run_id },
  });

export const useRunFiles = (run_id: string | undefined, q: string | undefined) =>
  useGet("/api/runs/{run_id}/files", {
    path: { run_id: run_id! },
    query: { q },
    enabled: !!run_id && q !== undefined,
    placeholderData: keepPreviousData,
    abortable: true,
    gcTime: 0,
  });

/** So that a second try sends the same text, which the server then takes once. */
const storedAt = new WeakMap<File, string>();

async function withImages(run_id: string, text: string, images: File[]): Promise<string> {
  for (const image of images) {
    if (!storedAt.has(image)) storedAt.set(image, await attach(run_id, image));
  }
  // A TUI would swap a bare path for a mark of its own, and the message would seem lost.
  const named = images.map((image) => `Look at the image \`${storedAt.get(image)}\`.`);
  return [text, ...named].filter(Boolean).join("\n\n");
}

export const useSendMessage = (run_id: string, machine?: string) =>
  useMutation({
    mutationFn: async ({ text, images }: { text: string; images: File[] }) =>
      machine
        ? request("post", "/api/relay/machines/{machine}/runs/{run_id}/messages", {
            path: { machine, run_id },
            body: { text },
          })
        : request("post", "/api/runs/{run_id}/messages", {
            path: { run_id },
            body: { text: await withImages(run_id, text, images) },
          }),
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
