import { Link } from "@tanstack/react-router";
import { ProjectName } from "@/features/projects/ui/ProjectName";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Lamp } from "@/shared/ui/status";
import type { Landing } from "../model/api";

export function LandedRow({ landing }: { landing: Landing }) {
  return (
    <li className="row">
      <Lamp tone={landing.verified ? "complete" : "quiet"} />
      <div className="grow">
        <Link
          to="/tasks/$taskId"
          params={{ taskId: landing.task_id }}
          search={{ tab: "landing" }}
          className="row-link"
        >
          {landing.title}
        </Link>
        <p className="meta">
          <ProjectName id={landing.project_id} />
          <span>{landing.verified ? "verified" : "unverified"}</span>
          <Ago time={landing.ended_at ?? landing.requested_at} />
        </p>
      </div>
      {landing.commit && <code className="faint">{shortCommit(landing.commit)}</code>}
    </li>
  );
}
