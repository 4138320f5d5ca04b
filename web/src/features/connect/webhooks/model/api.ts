import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, type Schemas } from "@/shared/api/client";

export type Webhook = Schemas["WebhookOut"];
export type Delivery = Schemas["WebhookDelivery"];

const meta = { follows: ["webhook", "user", "token"] };
const at = (webhook_id: string) => ({ params: { path: { webhook_id } } });

export function useWebhooks() {
  return useQuery({ queryKey: ["webhooks"], queryFn: () => body(api.GET("/api/webhooks")), meta });
}

export function useCatalog() {
  return useQuery({
    queryKey: ["webhook events"],
    queryFn: () => body(api.GET("/api/webhook-events")),
  });
}

export function useDeliveries(webhook_id: string) {
  const params = { path: { webhook_id }, query: { limit: 50 } };
  return useQuery({
    queryKey: ["webhook deliveries", webhook_id],
    queryFn: () => body(api.GET("/api/webhooks/{webhook_id}/deliveries", { params })),
    meta,
  });
}

/** Adds one when there is no webhook yet, and then gives its secret. */
export function useSaveWebhook(id: string | undefined) {
  return useMutation({
    mutationFn: async ({ project, ...fields }: Schemas["NewWebhook"]) => {
      if (!id)
        return (await body(api.POST("/api/webhooks", { body: { project, ...fields } }))).secret;
      await body(api.PATCH("/api/webhooks/{webhook_id}", { ...at(id), body: fields }));
      return undefined;
    },
    meta: { inline: true },
  });
}

export function useWebhookActions(id: string) {
  return {
    test: useMutation({
      mutationFn: () => body(api.POST("/api/webhooks/{webhook_id}/test", at(id))),
    }),
    rekey: useMutation({
      mutationFn: () => body(api.POST("/api/webhooks/{webhook_id}/secret", at(id))),
    }),
    enable: useMutation({
      mutationFn: (enabled: boolean) =>
        body(api.PATCH("/api/webhooks/{webhook_id}", { ...at(id), body: { enabled } })),
    }),
    remove: useMutation({
      mutationFn: () => body(api.DELETE("/api/webhooks/{webhook_id}", at(id))),
    }),
  };
}

export function useRedeliver(delivery_id: string) {
  const params = { path: { delivery_id } };
  return useMutation({
    mutationFn: () => body(api.POST("/api/webhook-deliveries/{delivery_id}/redeliver", { params })),
  });
}
