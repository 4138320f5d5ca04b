import type { Schemas } from "@/shared/api/client";
import { useAction, useListing } from "@/shared/api/hooks";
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

export const useNotifications = (query: { unread?: boolean; limit: number; offset?: number }) =>
  useListing("/api/notifications", { query, meta: { follows: ["notification"] } });

export function useUnreadCount(): number {
  return useNotifications({ unread: true, limit: 1 }).data?.total ?? 0;
}

/** Null marks them all. */
export const useMarkRead = () => useAction("post", "/api/notifications/read");
