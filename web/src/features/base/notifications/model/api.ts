import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import type { Tone } from "@/shared/ui/status";

export type Notification = Schemas["NotificationOut"];

export function toneOf(level: Notification["level"]): Tone {
  switch (level) {
    case "info":
      return "complete";
    case "warning":
      return "attention";
    case "error":
      return "failed";
  }
}

export function useNotifications(query: { unread?: boolean; limit: number; offset?: number }) {
  return useQuery({
    queryKey: ["notifications", query],
    queryFn: () => listing(api.GET("/api/notifications", { params: { query } })),
    meta: { follows: ["notification"] },
  });
}

export function useUnreadCount(): number {
  return useNotifications({ unread: true, limit: 1 }).data?.total ?? 0;
}

/** Null marks them all. */
export function useMarkRead() {
  return useMutation({
    mutationFn: (ids: string[] | null) =>
      body(api.POST("/api/notifications/read", { body: { ids } })),
  });
}
