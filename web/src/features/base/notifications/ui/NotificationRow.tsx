import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { Ago } from "@/shared/ui/Ago";
import { Explanation } from "@/shared/ui/Explanation";
import { Badge, Lamp } from "@/shared/ui/status";
import { toneOf, useMarkRead, type Notification } from "../model/api";

export function NotificationRow({ notification }: { notification: Notification }) {
  const { id, title, body, task_id, run_id, read_at } = notification;
  const markRead = useMarkRead();
  return (
    <li className="row">
      <Lamp tone={toneOf(notification.level)} />
      <div className="grow">
        {task_id || run_id ? (
          <RunLink
            runId={run_id ?? ""}
            taskId={task_id}
            className="row-link"
            onClick={() => markRead.mutate({ ids: [id] })}
          >
            {title}
          </RunLink>
        ) : (
          <h3 className="prose">{title}</h3>
        )}
        {body && <Explanation text={body} />}
        <p className="meta">
          <Ago time={notification.created_at} />
        </p>
      </div>
      {!read_at && <Badge label="New" tone="attention" />}
    </li>
  );
}
