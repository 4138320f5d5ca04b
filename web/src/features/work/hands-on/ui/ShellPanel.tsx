import { Square, SquareTerminal } from "lucide-react";
import { useRunAction } from "@/features/runs/runs/model/api";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import type { TaskDetail } from "@/features/work/tasks/model/api";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { EDITORS, useShell } from "../model/api";
import "./hands-on.css";

export function ShellPanel({ task }: { task: TaskDetail }) {
  const query = useShell(task.id);
  const open = useAction("post", "/api/tasks/{task_id}/shell", { path: { task_id: task.id } });
  const act = useRunAction();
  if (!task.worktree && task.landing?.state === "landed") {
    return <Empty title="No worktree">It went when the task landed.</Empty>;
  }
  const start = (
    <Button icon={SquareTerminal} busy={open.isPending} onClick={() => open.mutate(undefined)}>
      Open a shell
    </Button>
  );
  return (
    <Loaded query={query}>
      {(run) =>
        run ? (
          <div className="task-shell">
            <RunTerminal run={run} />
            <div className="cluster">
              <Button icon={Square} onClick={() => act.mutate({ run, action: "stop" })}>
                Close the shell
              </Button>
              <span className="cluster wide-only">
                <Editors path={task.worktree} />
              </span>
            </div>
          </div>
        ) : (
          <div className="stack">
            <Empty title="Work in it yourself" action={start}>
              The shell has this task’s files and environment. What you write lands with the task.
            </Empty>
            {task.worktree && <code className="prose">{task.worktree}</code>}
            <div className="cluster">
              <Editors path={task.worktree} />
            </div>
          </div>
        )
      }
    </Loaded>
  );
}

function Editors({ path }: { path: string | null }) {
  if (!path) return null;
  return (
    <>
      <span className="faint">Open in editor</span>
      {Object.entries(EDITORS).map(([name, link]) => (
        <a key={name} className="button" href={link(path)}>
          {name}
        </a>
      ))}
    </>
  );
}
