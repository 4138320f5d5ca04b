import { Link, useParams } from "@tanstack/react-router";
import { Square } from "lucide-react";
import type { ReactElement } from "react";
import { Composer } from "@/features/runs/messages/ui/Composer";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { QuestionBody } from "@/features/runs/questions/ui/QuestionBody";
import { usePresence, useRemoteInbox, useRemoteRun } from "@/features/fleet/relay/model/api";
import type { Run } from "@/features/runs/runs/model/api";
import { hasProcess, runLook, takesMessages } from "@/features/runs/runs/model/status";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge, Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import "../workspace.css";

export function RemoteRunPage(): ReactElement {
  const { machine, runId } = useParams({ from: "/machines/$machine/runs/$runId" });
  const questions = useRemoteInbox().data?.questions.filter(
    (question) =>
      question.machine === machine && question.run_id === runId && question.kind !== "dialog",
  );
  const granted = usePresence().data?.find((each) => each.machine === machine)?.granted;
  const mayControl = granted?.includes("runs:write") ?? false;
  return (
    <div className="workspace">
      <Loaded query={useRemoteRun(machine, runId)}>
        {(run) => (
          <>
            <header className="workspace-header">
              <p className="meta">
                <strong>on {machine}</strong>
                <ProjectName id={run.project_id} />
                <span>{run.agent}</span>
                <code>{run.id}</code>
              </p>
              <h1>{run.title}</h1>
              <Actions machine={machine} run={run} mayControl={mayControl} />
            </header>
            <div className="workspace-view">
              <div className="stage">
                <div className="stage-notes">
                  {questions?.map((question) => (
                    <article
                      key={question.id}
                      className="card padded stack call"
                      data-tone="attention"
                    >
                      <QuestionBody question={question} />
                    </article>
                  ))}
                  {run.detail && (
                    <Notice tone={run.status === "failed" ? "failed" : "quiet"}>
                      {run.detail}
                    </Notice>
                  )}
                </div>
                <RunTerminal key={run.id} run={run} machine={machine} />
                <div className="stage-talk">
                  {mayControl && takesMessages(run) && run.kind !== "shell" && (
                    <Composer key={run.id} runId={run.id} machine={machine} />
                  )}
                </div>
              </div>
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}

function Actions({ machine, run, mayControl }: { machine: string; run: Run; mayControl: boolean }) {
  const stop = useAction("post", "/api/relay/machines/{machine}/runs/{run_id}/stop", {
    path: { machine, run_id: run.id },
  });
  const [confirmation, confirm] = useConfirm();
  return (
    <div className="cluster">
      <span role="status" aria-label="Run status">
        <Badge {...runLook(run)} />
      </span>
      {run.task_id && (
        <Link to="/tasks/$taskId" params={{ taskId: run.task_id }} className="button">
          Open its task
        </Link>
      )}
      {hasProcess(run) && mayControl && (
        <Button
          icon={Square}
          busy={stop.isPending}
          onClick={() =>
            confirm({
              title: `Stop this run on ${machine}?`,
              impact: "Its processes end. Its work is kept there.",
              verb: "Stop the run",
              act: () => stop.mutate(),
            })
          }
        >
          Stop
        </Button>
      )}
      {confirmation}
    </div>
  );
}
