import { Link } from "@tanstack/react-router";
import { ExternalLink, Play, Square } from "lucide-react";
import { useProject } from "@/features/base/projects/model/api";
import type { Task } from "@/features/work/tasks/model/api";
import { Transcript } from "@/features/runs/terminal/ui/Transcript";
import { Button } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice, type Look } from "@/shared/ui/status";
import { isRunning, previewUrl, usePreview, usePreviewAction, type Preview } from "../model/api";

const STATES: Record<Preview["state"], Look> = {
  starting: { label: "Not listening yet", tone: "working" },
  listening: { label: "Listening", tone: "complete" },
  stopping: { label: "Stopping", tone: "working" },
  stopped: { label: "Stopped", tone: "quiet" },
  failed: { label: "Failed", tone: "failed" },
};

export function PreviewPanel({ task }: { task: Task }) {
  const { data: project } = useProject(task.project_id);
  const query = usePreview(task.id);
  if (!task.worktree) {
    return <Empty title="No worktree">A preview serves the files of a task at work.</Empty>;
  }
  if (project && !project.preview && !isRunning(query.data)) {
    const settings = (
      <Link to="/projects/$projectId" params={{ projectId: project.id }} className="button">
        Open the project’s settings
      </Link>
    );
    return (
      <Empty title="No preview command" action={settings}>
        Give the project one that serves on <code>$DALANG_PORT</code>, and try the work here.
      </Empty>
    );
  }
  return <Loaded query={query}>{(preview) => <Panel task={task} preview={preview} />}</Loaded>;
}

function Panel({ task, preview }: { task: Task; preview: Preview }) {
  const act = usePreviewAction(task.id);
  const running = isRunning(preview);
  return (
    <div className="stack">
      <div className="cluster">
        <Badge {...STATES[preview.state]} />
        <span className="faint grow">Port {task.port}</span>
        {preview.state === "listening" && preview.port && (
          <a
            className="button primary"
            href={previewUrl(preview.port)}
            target="_blank"
            rel="noreferrer"
          >
            <ExternalLink /> Open preview
          </a>
        )}
        <Button
          icon={running ? Square : Play}
          busy={act.isPending}
          onClick={() => act.mutate(running ? "stop" : "start")}
        >
          {running ? "Stop preview" : "Start preview"}
        </Button>
      </div>
      {preview.problem && <Notice tone="failed">{preview.problem}</Notice>}
      {preview.state === "stopped" && !preview.log && (
        <Empty title="Try the work">
          A preview runs the project’s preview command in this task’s worktree.
        </Empty>
      )}
      {preview.log && (
        <>
          <div className="terminal-frame log">
            <Transcript label="Preview log" text={preview.log} />
          </div>
          <p className="faint">This is its latest output, up to 64 KiB.</p>
        </>
      )}
    </div>
  );
}
