import { Link } from "@tanstack/react-router";
import { ListPlus, Target } from "lucide-react";
import { useState } from "react";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Button } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { Badge, type Look } from "@/shared/ui/status";
import { useTakePrd, type Prd } from "../model/api";
import { NewJobDialog } from "./NewJobDialog";
import "./jobs.css";

const LOOKS: Record<Prd["status"], Look> = {
  draft: { label: "Draft", tone: "quiet" },
  escalated: { label: "Escalated", tone: "working" },
  realised: { label: "Implemented", tone: "complete" },
};

export function PrdRow({ prd }: { prd: Prd }) {
  const { project_id: project, path, job_id: job } = prd;
  const [breaking, setBreaking] = useState(false);
  const take = useTakePrd(prd);
  return (
    <li className="row job-row">
      <div className="grow">
        {prd.in_checkout || !job ? (
          <Link to="/docs" search={{ project, path }} className="row-link">
            {prd.title}
          </Link>
        ) : (
          <Link
            to="/tasks/$taskId"
            params={{ taskId: job }}
            search={{ tab: "docs" }}
            className="row-link"
          >
            {prd.title}
          </Link>
        )}
        <p className="meta">
          <ProjectName id={project} />
          <span>{path}</span>
          {prd.tasks > 0 && (
            <Link to="/tasks" search={{ project, q: path }} className="link">
              {prd.done} of {prd.tasks} done
            </Link>
          )}
          {!prd.ready && <span>{job ? "being written" : "not on the base branch yet"}</span>}
        </p>
      </div>
      <div className="cluster">
        <Badge {...LOOKS[prd.status]} />
        {prd.ready && (
          <>
            <Button onClick={() => setBreaking(true)}>Break down</Button>
            <Menu
              label={`Add ${prd.title} to the backlog`}
              items={[
                { label: "Add as one feature", icon: ListPlus, act: () => take.mutate("feature") },
                { label: "Add as one goal", icon: Target, act: () => take.mutate("goal") },
              ]}
            />
          </>
        )}
      </div>
      {breaking && (
        <NewJobDialog
          kind="breakdown"
          project={project}
          prd={path}
          onClose={() => setBreaking(false)}
        />
      )}
    </li>
  );
}
