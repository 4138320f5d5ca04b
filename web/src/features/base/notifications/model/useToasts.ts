import { useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";
import { toast } from "sonner";
import { latestEvent } from "@/shared/api/events";

const FRESH_MS = 30_000;

/** Shows notifications as they are raised, except about the task that is on screen. */
export function useToasts(): void {
  const navigate = useNavigate();
  useEffect(
    () =>
      latestEvent.subscribe(() => {
        const event = latestEvent.get();
        if (event?.type !== "notification.raised") return;
        const { task_id: taskId, data, time } = event;
        // After a long break the stream catches up on many; the list has those.
        if (Date.now() - Date.parse(time) > FRESH_MS) return;
        if (location.pathname === `/tasks/${taskId}`) return;
        const open = taskId && {
          label: "Open",
          onClick: () => void navigate({ to: "/tasks/$taskId", params: { taskId } }),
        };
        (data.level === "error" ? toast.error : toast)(String(data.title), { action: open });
      }),
    [navigate],
  );
}
