import { ScrollText } from "lucide-react";
import { useState } from "react";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { runLook } from "@/features/runs/runs/model/status";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { CodeBlock, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useCollectedLog, usePresence, type MachinePresence } from "../model/api";
import { inWords } from "../model/permissions";

/** What each of the other machines runs. One that runs nothing and grants nothing is left out. */
export function Presence() {
  const others = usePresence().data?.filter(
    ({ is_self, runs, granted }) => !is_self && runs.length + granted.length > 0,
  );
  return others?.map((presence) => <OfMachine key={presence.machine} presence={presence} />);
}

function OfMachine({ presence }: { presence: MachinePresence }) {
  const { machine, runs, omitted, granted, ships_logs } = presence;
  const [showsLog, setShowsLog] = useState(false);
  const log = ships_logs && (
    <Button icon={ScrollText} onClick={() => setShowsLog(true)}>
      Server log
    </Button>
  );
  return (
    <Section title={`Runs on ${machine}`} count={runs.length + omitted} aside={log}>
      {runs.length === 0 ? (
        <p className="nothing">Nothing is running there.</p>
      ) : (
        <ul className="card rows">
          {runs.map((run) => {
            const title = run.title ?? (run.task_id ? "A task" : "A terminal");
            return (
              <li key={run.id} className="row">
                <div className="grow">
                  {granted.length > 0 ? (
                    <RunLink runId={run.id} taskId={null} machine={machine} className="row-link">
                      {title}
                    </RunLink>
                  ) : (
                    <p className="prose">{title}</p>
                  )}
                  <p className="meta">
                    <ProjectName id={run.project_id} />
                    <span>{run.agent}</span>
                    {run.phase && run.flow !== "quick" && <span>{run.phase}</span>}
                    <span>
                      started <Ago time={run.started_at} />
                    </span>
                  </p>
                </div>
                <Badge {...runLook({ ...run, exit_code: null, kind: "task" })} />
              </li>
            );
          })}
        </ul>
      )}
      <p className="faint">
        {omitted > 0 && `${omitted} more did not fit in its report. `}
        {granted.length > 0
          ? `It lets this machine ${inWords(granted, ships_logs)}.`
          : `To open its terminals and answer its questions from here, allow that on ${machine}.`}
      </p>
      {showsLog && <LogDialog machine={machine} onClose={() => setShowsLog(false)} />}
    </Section>
  );
}

function LogDialog({ machine, onClose }: { machine: string; onClose: () => void }) {
  return (
    <Dialog
      title={`The server log of ${machine}`}
      description="The last 1 MiB of what was collected, newest first."
      onClose={onClose}
    >
      <Loaded query={useCollectedLog(machine)}>
        {({ text }) =>
          text ? (
            <CodeBlock>{text.trimEnd().split("\n").reverse().join("\n")}</CodeBlock>
          ) : (
            <p className="nothing">It has logged nothing.</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}
