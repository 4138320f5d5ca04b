import { useMutation } from "@tanstack/react-query";
import { request, type Schemas } from "@/shared/api/client";
import { useAction, useGet } from "@/shared/api/hooks";

export type Webhook = Schemas["WebhookOut"];
export type Delivery = Schemas["WebhookDelivery"];

const meta = { follows: ["webhook", "user", "token"] };

export const useWebhooks = () => useGet("/api/webhooks", { meta });

export const useDeliveries = (webhook_id: string) =>
  useGet("/api/webhooks/{webhook_id}/deliveries", {
    path: { webhook_id },
    query: { limit: 50 },
    meta,
  });

/** Adds one when there is no webhook yet, and then gives its secret. */
export const useSaveWebhook = (webhook_id: string | undefined) =>
  useMutation({
    mutationFn: async ({ project, ...fields }: Schemas["NewWebhook"]) => {
      if (!webhook_id)
        return (await request("post", "/api/webhooks", { body: { project, ...fields } })).secret;
      await request("patch", "/api/webhooks/{webhook_id}", { path: { webhook_id }, body: fields });
      return undefined;
    },
    meta: { inline: true },
  });

export function useWebhookActions(webhook_id: string) {
  return {
    test: useAction("post", "/api/webhooks/{webhook_id}/test", { path: { webhook_id } }),
    rekey: useAction("post", "/api/webhooks/{webhook_id}/secret", { path: { webhook_id } }),
    enable: useAction("patch", "/api/webhooks/{webhook_id}", { path: { webhook_id } }),
    remove: useAction("delete", "/api/webhooks/{webhook_id}", { path: { webhook_id } }),
  };
}
