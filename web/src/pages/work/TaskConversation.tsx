import { Link } from "@tanstack/react-router";
import { useConversation } from "@/features/runs/conversation/model/api";
import { lastWords } from "@/features/runs/conversation/model/items";
import { Words } from "@/features/runs/conversation/ui/Said";
import type { Run } from "@/features/runs/runs/model/api";
import { DocsBeside } from "@/features/work/docs/ui/TaskDocs";
import { useTaskDiff } from "@/features/work/review/model/api";
import { LineCounts } from "@/features/work/review/ui/LineCounts";
import type { TaskDetail } from "@/features/work/tasks/model/api";
import { isAtWork, testsLook } from "@/features/work/tasks/model/status";
import { Progress } from "@/features/work/tasks/ui/Progress";
import { plural } from "@/shared/lib/text";
import { Badge } from "@/shared/ui/status";
import { RunConversation } from "../runs/RunConversation";

const FILES_SHOWN = 6;

export function TaskConversation({ task, run }: { task: TaskDetail; run: Run }) {
  const { query } = useConversation(run.id);
  const isFinished = task.stage === "done" && !isAtWork(task);
  const last = isFinished ? lastWords(query.data) : undefined;
  return (
    <RunConversation
      run={run}
      head={isFinished && <Result task={task} summary={last?.text ?? run.last_message} />}
      summaryId={last?.id}
      aside={
        <DocsBeside taskId={task.id} tab="conversation">
          <Progress task={task} />
        </DocsBeside>
      }
    />
  );
}

function Result({ task, summary }: { task: TaskDetail; summary: string | null }) {
  return (
    <details className="card result" open>
      <summary className="eyebrow">Summary</summary>
      <div className="result-body" role="region" aria-label="Summary" tabIndex={0}>
        {summary ? <Words text={summary} /> : <p className="faint">The agent left no summary.</p>}
        <div className="stack tight result-facts">
          {!task.no_changes && (
            <Link to="." search={{ tab: "landing" }}>
              <Badge {...testsLook(task)} />
            </Link>
          )}
          {task.branch && <ChangedFiles taskId={task.id} />}
        </div>
      </div>
    </details>
  );
}

function ChangedFiles({ taskId }: { taskId: string }) {
  const { data, error } = useTaskDiff(taskId);
  if (!data) return error && <p className="faint prose">{error.message}</p>;
  const more = data.total_files - FILES_SHOWN;
  return (
    <>
      <Link to="." search={{ tab: "changes" }} className="link">
        {plural(data.total_files, "file")} changed
      </Link>
      <ul>
        {data.files.slice(0, FILES_SHOWN).map((file) => (
          <li key={file.path}>
            <code className="grow">{file.path}</code>
            <LineCounts {...file} />
          </li>
        ))}
        {more > 0 && <li className="faint">and {more} more</li>}
      </ul>
    </>
  );
}
