import { useState } from "react";
import { timeOfDay } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Lamp } from "@/shared/ui/status";
import { describe } from "../model/activity";
import { useActivity } from "../model/api";
import "./tasks.css";

const EVENTS_A_PAGE = 300;

export function Activity({ taskId }: { taskId: string }) {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded query={useActivity(taskId, { limit: EVENTS_A_PAGE, offset })}>
      {({ items, total }) => (
        <div className="stack">
          <ol className="activity" aria-label="Activity, newest first">
            {items.map((event) => {
              const line = describe(event);
              return (
                line && (
                  <li key={event.id}>
                    <time dateTime={event.time} title={new Date(event.time).toLocaleString()}>
                      {timeOfDay(event.time)}
                    </time>
                    <Lamp tone={line.tone ?? "quiet"} />
                    <p className="prose">
                      <strong>{line.what}</strong>{" "}
                      {line.code ? <code>{line.detail}</code> : line.detail}
                    </p>
                  </li>
                )
              );
            })}
          </ol>
          <div className="cluster">
            {offset > 0 && <Button onClick={() => setOffset(offset - EVENTS_A_PAGE)}>Newer</Button>}
            {offset + EVENTS_A_PAGE < total && (
              <Button onClick={() => setOffset(offset + EVENTS_A_PAGE)}>Older</Button>
            )}
          </div>
        </div>
      )}
    </Loaded>
  );
}
