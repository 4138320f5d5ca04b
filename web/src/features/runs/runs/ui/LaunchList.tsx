import { Link } from "@tanstack/react-router";
import { duration } from "@/shared/lib/time";
import { Ago } from "@/shared/ui/Ago";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import type { Launch } from "../model/api";
import { modelLabel } from "../model/models";
import { CAUSES, CONTINUITIES, OUTCOMES } from "../model/status";
import { PromptButton } from "./PromptButton";

/** One row for each process that was started. Each opens that process's transcript. */
export function LaunchList({ launches }: { launches: Launch[] }) {
  return (
    <ul className="card rows">
      {launches.map((launch) => (
        <li key={launch.id} className="row">
          <div className="grow">
            <Link
              to="/runs/$runId"
              params={{ runId: launch.run_id }}
              search={{ launch: launch.id }}
              className="row-link"
            >
              {launch.title}
            </Link>
            <p className="meta">
              <span>
                {CAUSES[launch.cause]} {CONTINUITIES[launch.continuity ?? "fresh"]}
              </span>
              <Ago time={launch.requested_at} />
              <span>{launch.agent}</span>
              {modelLabel(launch) && <span>{modelLabel(launch)}</span>}
              {launch.started_at && launch.ended_at && (
                <span>
                  ran {duration(Date.parse(launch.ended_at) - Date.parse(launch.started_at))}
                </span>
              )}
              {launch.reconciled && (
                <span title="Dalang found it gone, so how long it ran is not known.">
                  reconciled
                </span>
              )}
              {!!launch.exit_code && <span>exit {launch.exit_code}</span>}
              {launch.note && (
                <span>
                  <Ticks text={launch.note} />
                </span>
              )}
            </p>
          </div>
          <Badge {...OUTCOMES[launch.outcome]} />
          {launch.task_id && <PromptButton runId={launch.run_id} launchId={launch.id} />}
        </li>
      ))}
    </ul>
  );
}
