import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { LandingLink } from "@/features/work/tasks/ui/LandingLink";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Lamp } from "@/shared/ui/status";
import type { Landing } from "../model/api";

export function LandedRow({ landing }: { landing: Landing }) {
  return (
    <li className="row">
      <Lamp tone={landing.verified ? "complete" : "quiet"} />
      <div className="grow">
        <LandingLink to={landing} />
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
