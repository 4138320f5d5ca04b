import { dayAndTime, dayOf, timeOfDay, useNow } from "@/shared/lib/time";
import { usePage } from "@/shared/lib/view";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { Lamp } from "@/shared/ui/status";
import { describe } from "../model/activity";
import { useActivity } from "../model/api";
import "./tasks.css";

const EVENTS_A_PAGE = 300;

export function Activity({ taskId }: { taskId: string }) {
  const pager = usePage();
  const today = dayOf(useNow());
  return (
    <Loaded query={useActivity(taskId, paging(pager.page, EVENTS_A_PAGE))}>
      {({ items, total }) => (
        <div className="stack">
          <ol className="activity" aria-label="Activity, newest first">
            {items.map((event) => {
              const line = describe(event);
              return (
                line && (
                  <li key={event.id}>
                    <time dateTime={event.time} title={new Date(event.time).toLocaleString()}>
                      {dayOf(Date.parse(event.time)) === today
                        ? timeOfDay(event.time)
                        : dayAndTime(event.time)}
                    </time>
                    <Lamp tone={line.tone ?? "quiet"} />
                    <p className="prose">
                      <strong>{line.what}</strong> {line.detail}
                    </p>
                  </li>
                )
              );
            })}
          </ol>
          <Pager {...pager} total={total} size={EVENTS_A_PAGE} />
        </div>
      )}
    </Loaded>
  );
}
