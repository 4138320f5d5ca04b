import { timeOfDay, useNow } from "@/shared/lib/time";
import type { Launch } from "../model/api";
import { OUTCOMES } from "../model/status";
import { timeline } from "../model/timeline";
import { RunLink } from "./RunLink";
import "./runs.css";

export function Timeline({ launches }: { launches: Launch[] }) {
  const now = useNow();
  const { span, lanes } = timeline(launches, now);
  if (lanes.length === 0) return <p className="nothing">No run in the last day.</p>;
  return (
    <div className="card padded">
      {lanes.map(({ latest, bars }) => (
        <RunLink key={latest.run_id} runId={latest.run_id} taskId={latest.task_id} className="lane">
          <span className="lane-title">{latest.title}</span>
          <span className="visually-hidden">{OUTCOMES[latest.outcome].label}</span>
          <span className="lane-track">
            {bars.map(({ launch, start, width }) => (
              <i
                key={launch.id}
                data-tone={OUTCOMES[launch.outcome].tone}
                title={`${OUTCOMES[launch.outcome].label}, from ${timeOfDay(launch.requested_at)}`}
                style={{ right: `${100 * (1 - start - width)}%`, width: `${100 * width}%` }}
              />
            ))}
          </span>
        </RunLink>
      ))}
      <div className="lane" aria-hidden>
        <span />
        <span className="lane-scale">
          <span>{timeOfDay(now - span)}</span>
          <span>{timeOfDay(now - span / 2)}</span>
          <span>now</span>
        </span>
      </div>
    </div>
  );
}
