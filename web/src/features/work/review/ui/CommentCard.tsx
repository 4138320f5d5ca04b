import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { STATES } from "@/features/runs/messages/ui/MessageList";
import { Ago } from "@/shared/ui/Ago";
import { IconButton } from "@/shared/ui/Button";
import { Badge } from "@/shared/ui/status";
import { agentAuthor, useChangeComment, type Comment } from "../model/comments";
import { CommentForm } from "./CommentForm";

/** With `apart`, it is not below its line, and so quotes it. */
export function CommentCard(props: { taskId: string; comment: Comment; apart?: boolean }) {
  const { id, path, line, current_line, quote, text, sent, delivery, ...comment } = props.comment;
  const { edit, remove } = useChangeComment(props.taskId, id);
  const [editing, setEditing] = useState(false);
  const leave = () => setEditing(false);
  const place = `${path}:${current_line ?? line}`;
  if (editing) {
    return (
      <CommentForm
        draft={`comment ${id}`}
        label={`Comment on line ${current_line ?? line}`}
        defaultValue={text}
        busy={edit.isPending}
        onSave={(edited) => edit.mutate({ text: edited }, { onSuccess: leave })}
        onLeave={leave}
      />
    );
  }
  return (
    <article className="review-comment" aria-label={`Comment on ${place}`}>
      <div className="comment-header">
        <div className="cluster grow">
          <Badge {...(delivery ? STATES[delivery] : { label: "Draft", tone: "attention" })} />
          {comment.outdated && <Badge label="Outdated" tone="quiet" />}
          {agentAuthor(comment) && <strong>{agentAuthor(comment)}</strong>}
          <span className="faint">
            <Ago time={comment.created_at} />
          </span>
        </div>
        {!sent && (
          <IconButton label="Edit comment" icon={Pencil} onClick={() => setEditing(true)} />
        )}
        <IconButton
          label="Delete comment"
          icon={Trash2}
          busy={remove.isPending}
          onClick={() => remove.mutate()}
        />
      </div>
      {props.apart && (
        <blockquote>
          <p className="faint">{place}</p>
          <p>{quote}</p>
        </blockquote>
      )}
      <p className="prose">{text}</p>
    </article>
  );
}
