import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { Play, Square, Trash2 } from "lucide-react";
import type { ReactElement } from "react";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { useRun, useRunAction, type Run } from "@/features/runs/runs/model/api";
import { modelLabel } from "@/features/runs/runs/model/models";
import { hasProcess, runLook } from "@/features/runs/runs/model/status";
import { PromptButton } from "@/features/runs/runs/ui/PromptButton";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import { useAction } from "@/shared/api/hooks";
import { Button, IconButton } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { WorkspaceTabs } from "../WorkspaceTabs";
import { RunConversation } from "./RunConversation";
import { mainTab, runTabs } from "./runTabs";
import { RunWorkspace } from "./RunWorkspace";

export function RunPage(): ReactElement {
  const { runId } = useParams({ from: "/runs/$runId" });
  const { launch } = useSearch({ from: "/runs/$runId" });
  return (
    <div className="workspace">
      <Loaded query={useRun(runId)}>
        {(run) => {
          const earlier = launch !== undefined && launch !== run.launch_id;
          return (
            <>
              <header className="workspace-header">
                <p className="meta">
                  <ProjectName id={run.project_id} />
                  <span>{run.agent}</span>
                  {modelLabel(run) && <span>{modelLabel(run)}</span>}
                  <code>{run.id}</code>
                  {earlier && <span>an earlier launch</span>}
                </p>
                <h1>{run.title}</h1>
                <Actions run={run} launchId={launch ?? run.launch_id} />
              </header>
              {earlier || run.kind === "shell" ? (
                <div className="workspace-view">
                  <RunTerminal run={run} launchId={launch} />
                </div>
              ) : (
                <Views run={run} />
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Views({ run }: { run: Run }) {
  const { tab = mainTab(run) } = useSearch({ from: "/runs/$runId" });
  const navigate = useNavigate();
  return (
    <WorkspaceTabs
      label="Views of the run"
      value={tab}
      tabs={runTabs(run)}
      onChange={(tab) => void navigate({ to: ".", search: { tab }, replace: true })}
    >
      {tab === "terminal" ? <RunWorkspace run={run} /> : <RunConversation run={run} />}
    </WorkspaceTabs>
  );
}

function Actions({ run, launchId }: { run: Run; launchId: string }) {
  const act = useRunAction();
  const remove = useAction("delete", "/api/runs/{run_id}", { path: { run_id: run.id } });
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const action = hasProcess(run) ? "stop" : "resume";
  return (
    <div className="cluster">
      <span role="status" aria-label="Run status">
        <Badge {...runLook(run)} />
      </span>
      {run.kind !== "shell" && <PromptButton runId={run.id} launchId={launchId} />}
      {run.task_id ? (
        <Link to="/tasks/$taskId" params={{ taskId: run.task_id }} className="button">
          Open its task
        </Link>
      ) : (
        <Button
          icon={action === "stop" ? Square : Play}
          busy={act.isPending}
          onClick={() => {
            act.mutate({ run, action });
            void navigate({ to: ".", search: {}, replace: true });
          }}
        >
          {action === "stop" ? "Stop" : "Start again"}
        </Button>
      )}
      {(run.status === "exited" || run.status === "failed") && (
        <IconButton
          label="Delete from the history"
          icon={Trash2}
          onClick={() =>
            confirm({
              title: "Delete this run?",
              impact: "Its transcripts and messages are deleted for good. No work is touched.",
              verb: "Delete",
              act: () => void navigate({ to: "/runs" }).then(() => remove.mutate()),
            })
          }
        />
      )}
      {confirmation}
    </div>
  );
}
