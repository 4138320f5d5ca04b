import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { landingLook } from "@/features/work/tasks/model/status";
import { LandingLink } from "@/features/work/tasks/ui/LandingLink";
import { Ago } from "@/shared/ui/Ago";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import type { Landing } from "../model/api";
import { targetOf } from "../model/words";
import { RepairButtons, UndoButton } from "./LandingActions";

export function QueueRow({ landing }: { landing: Landing }) {
  return (
    <li className="row queue-row">
      <div className="grow">
        <LandingLink to={landing} />
        <p className="meta">
          <ProjectName id={landing.project_id} />
          <span>onto {targetOf(landing)}</span>
          <Ago time={landing.ended_at ?? landing.requested_at} />
        </p>
        {landing.reason && (
          <p className="faint prose">
            <Ticks text={landing.reason.split("\n")[0]!} />
          </p>
        )}
      </div>
      <div className="cluster queue-state">
        <Badge {...landingLook(landing)} />
        <UndoButton landing={landing} />
      </div>
      {landing.actions.includes("repair") && (
        <div className="cluster queue-repairs">
          <RepairButtons taskId={landing.task_id} />
        </div>
      )}
    </li>
  );
}
