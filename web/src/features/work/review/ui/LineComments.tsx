import { useState, type ReactNode } from "react";
import { useAction } from "@/shared/api/hooks";
import { dropDraft, keepDraft, readDraft } from "@/shared/lib/drafts";
import { useNarrow } from "@/shared/lib/media";
import type { Comment } from "../model/comments";
import { keyOf, LineNotesContext, type LineNotes, type QuotedLine } from "../model/notes";
import { CommentCard } from "./CommentCard";
import { CommentForm } from "./CommentForm";

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

interface LineCommentsProps {
  taskId: string;
  comments: Comment[];
  oldSide: boolean;
  children: ReactNode;
}

/** Lets the diffs inside it show comments below their lines, and take new ones. */
export function LineComments({ taskId, comments, oldSide, children }: LineCommentsProps) {
  // The text has one draft for the task, so it follows the form to another line.
  const [textDraft, lineDraft] = [`new comment ${taskId}`, `commented line ${taskId}`];
  const [picked, setPicked] = useState(() => {
    const { line } = readDraft(lineDraft);
    return line ? (JSON.parse(line) as QuotedLine) : undefined;
  });
  const pick = (line: QuotedLine) => {
    keepDraft(lineDraft, { line: JSON.stringify(line) });
    setPicked(line);
  };
  const add = useAction("post", "/api/tasks/{task_id}/comments", { path: { task_id: taskId } });
  const narrow = useNarrow();
  const leave = () => {
    dropDraft(lineDraft);
    setPicked(undefined);
  };

  const byLine = new Map<string, Comment[]>();
  for (const comment of comments) {
    if (comment.current_line === null || (comment.side === "old" && !oldSide)) continue;
    const key = keyOf({ ...comment, line: comment.current_line });
    byLine.set(key, [...(byLine.get(key) ?? []), comment]);
  }

  const render: LineNotes["render"] = (place, step) => {
    const here = byLine.get(keyOf(place));
    const writing = picked && keyOf(picked) === keyOf(place);
    if (!here && !writing) return null;
    return (
      <div className="comments">
        {here?.map((comment) => (
          <CommentCard key={comment.id} taskId={taskId} comment={comment} />
        ))}
        {writing && (
          <CommentForm
            label={`Comment on line ${picked.line}`}
            hint={narrow ? undefined : "Ctrl+Enter saves it. Alt+↑ and Alt+↓ move it."}
            draft={textDraft}
            busy={add.isPending}
            onKeyDown={(event) => {
              const by = event.altKey && STEPS[event.key];
              if (by) pick(step(by) ?? picked);
            }}
            onSave={(text) => add.mutate({ ...picked, text }, { onSuccess: leave })}
            onLeave={leave}
          />
        )}
      </div>
    );
  };
  return <LineNotesContext value={{ oldSide, pick, render }}>{children}</LineNotesContext>;
}
