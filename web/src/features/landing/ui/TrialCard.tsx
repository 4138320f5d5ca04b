import { useState } from "react";
import { ProjectName } from "@/features/projects/ui/ProjectName";
import { Transcript } from "@/features/terminal/ui/Transcript";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { useTrialLog, type Trial } from "../model/api";
import { targetOf } from "../model/words";

const LOOKS: Record<Trial["outcome"], Look> = {
  running: { label: "Running", tone: "working" },
  passed: { label: "Passed", tone: "complete" },
  failed: { label: "Failed", tone: "failed" },
  abandoned: { label: "Cut short", tone: "quiet" },
};

export function TrialCard({ trial }: { trial: Trial }) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? trial.outcome === "running";
  return (
    <li className="stack tight trial">
      <div className="cluster">
        <Badge {...LOOKS[trial.outcome]} />
        <p className="meta grow">
          <span>
            {plural(trial.landing_ids.length, "task")} on {targetOf(trial)}
          </span>
          <ProjectName id={trial.project_id} />
          <Ago time={trial.ended_at ?? trial.started_at} />
        </p>
        <Button variant="quiet" aria-expanded={open} onClick={() => choose(!open)}>
          {open ? "Hide log" : "Show log"}
        </Button>
      </div>
      {open && <Log trial={trial} />}
    </li>
  );
}

function Log({ trial }: { trial: Trial }) {
  return (
    <Loaded query={useTrialLog(trial)}>
      {({ text }) => (
        <div className="terminal-frame log">
          <Transcript label="Verify log" text={text} />
        </div>
      )}
    </Loaded>
  );
}
