import { Check, Send } from "lucide-react";
import { useState } from "react";
import type { Task } from "@/features/work/tasks/model/api";
import { allows } from "@/features/work/tasks/model/status";
import { useAction } from "@/shared/api/hooks";
import { useNarrow } from "@/shared/lib/media";
import { oneOf, remembered, useStore } from "@/shared/lib/store";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useTaskDiff } from "../model/api";
import { useComments, useLastSeen, useUnseenChanges, type Comment } from "../model/comments";
import { AskForReview, LatestReview } from "./AgentReview";
import { Changes } from "./Changes";
import { CommentCard } from "./CommentCard";
import { Editable } from "./EditButton";
import { LineComments } from "./LineComments";
import { SendDialog } from "./SendDialog";
import "./comments.css";

const reviewRange = remembered("review-range", (saved) => oneOf(["all", "unseen"], saved));

export function Review({ task }: { task: Task }) {
  const { data: seen } = useLastSeen(task.id);
  const range = useStore(reviewRange);
  const onlyUnseen = !!seen && range === "unseen";
  const all = useTaskDiff(task.id);
  const unseen = useUnseenChanges(task.id, onlyUnseen);
  const shown = onlyUnseen ? unseen : all;
  const { data: comments = [], error } = useComments(task.id);
  const drafts = comments.filter((comment) => !comment.sent).length;
  const mark = useAction("put", "/api/tasks/{task_id}/seen", { path: { task_id: task.id } });
  const markSeen = () => shown.data && mark.mutate({ tree: shown.data.after });
  const [sending, setSending] = useState(false);
  const narrow = useNarrow();

  return (
    <>
      <div className="cluster">
        {seen && (
          <Segmented
            label="Range"
            value={range}
            options={{ all: "All", unseen: "Since I last looked" }}
            onChange={reviewRange.set}
          />
        )}
        <p className="faint grow">
          {!seen && (narrow ? "Tap a line." : "Click a line to comment on it.")}
          {seen && !narrow && (
            <>
              Last looked <Ago time={seen.seen_at} />
            </>
          )}
        </p>
        {allows(task, "review") && <AskForReview taskId={task.id} />}
        <Button icon={Check} busy={mark.isPending} disabled={!shown.data} onClick={markSeen}>
          Mark seen
        </Button>
      </div>
      <ErrorNotice error={error} />
      <LatestReview taskId={task.id} />
      {comments.length > 0 && <AllComments taskId={task.id} comments={comments} />}
      {onlyUnseen && shown.data?.total_files === 0 ? (
        <Empty title="Nothing new">No file has changed since you last looked.</Empty>
      ) : (
        <LineComments taskId={task.id} comments={comments} oldSide={!onlyUnseen}>
          <Editable taskId={allows(task, "edit_files") ? task.id : undefined}>
            <Changes query={shown} />
          </Editable>
        </LineComments>
      )}
      {drafts > 0 && task.run && (
        <div className="review-bar card">
          <p className="grow">{plural(drafts, "comment")} not sent</p>
          {allows(task, "send_comments") ? (
            <Button variant="primary" icon={Send} onClick={() => setSending(true)}>
              Send to the agent
            </Button>
          ) : (
            allows(task, "reopen") && <p className="faint">Reopen the task to send them.</p>
          )}
        </div>
      )}
      {sending && task.run && (
        <SendDialog
          taskId={task.id}
          run={task.run}
          count={drafts}
          onSent={() => {
            setSending(false);
            markSeen();
          }}
          onClose={() => setSending(false)}
        />
      )}
    </>
  );
}

/** The one place that also shows the comments whose lines are gone. */
function AllComments({ taskId, comments }: { taskId: string; comments: Comment[] }) {
  const outdated = comments.filter((comment) => comment.outdated).length;
  return (
    <details className="card all-comments">
      <summary>
        {plural(comments.length, "comment")}
        {outdated > 0 && `, ${outdated} outdated`}
      </summary>
      <div className="comments">
        {comments.map((comment) => (
          <CommentCard key={comment.id} taskId={taskId} comment={comment} apart />
        ))}
      </div>
    </details>
  );
}
