import { Link } from "@tanstack/react-router";
import { RunQuestions } from "@/features/runs/questions/ui/RunQuestions";
import { useRun } from "@/features/runs/runs/model/api";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import { Explanation } from "@/shared/ui/Explanation";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import type { Crew, Specialist } from "../model/api";
import { specialistLook } from "../model/words";
import { SpecialistMenu, StartButton } from "./SpecialistMenu";

/** One specialist's terminal, with what it asks of you above it. */
export function Pane({ crew, specialist }: { crew: Crew; specialist: Specialist }) {
  const { prefix, run_id, task_id, branch, agent, note } = specialist;
  const run = useRun(run_id);
  return (
    <section className="crew-pane" aria-label={`Terminal of ${prefix}`}>
      <header>
        <Badge {...specialistLook(specialist)} />
        <p className="meta grow">
          {agent && <span>{agent}</span>}
          {task_id && branch && (
            <Link to="/tasks/$taskId" params={{ taskId: task_id }} search={{ tab: "changes" }}>
              <code>{branch}</code>
            </Link>
          )}
        </p>
        <StartButton specialist={specialist} />
        <SpecialistMenu crew={crew} specialist={specialist} />
      </header>
      <div className="crew-calls">
        {run_id && <RunQuestions runId={run_id} />}
        {note && (
          <Notice tone={specialist.status === "failed" ? "failed" : "attention"}>
            <Explanation text={note} />
          </Notice>
        )}
      </div>
      {run_id ? (
        <Loaded query={run}>{(loaded) => <RunTerminal run={loaded} />}</Loaded>
      ) : (
        <Empty title={`${prefix} has never run`}>Spawn it, or send it mail.</Empty>
      )}
    </section>
  );
}
