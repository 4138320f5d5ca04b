import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { duration, MINUTE, useNow } from "@/shared/lib/time";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import type { Run } from "../model/api";
import { runLook } from "../model/status";
import { RunLink } from "./RunLink";

export function RunRow({ run }: { run: Run }) {
  const elapsed = useNow() - Date.parse(run.status_since);
  return (
    <li className="row">
      <div className="grow">
        <RunLink runId={run.id} taskId={run.task_id} className="row-link">
          {run.title}
        </RunLink>
        <p className="meta">
          <ProjectName id={run.project_id} />
          <span>{run.agent}</span>
          {elapsed >= MINUTE && <span>for {duration(elapsed)}</span>}
          {run.detail && (
            <span>
              <Ticks text={run.detail} />
            </span>
          )}
        </p>
      </div>
      <Badge {...runLook(run)} />
    </li>
  );
}
