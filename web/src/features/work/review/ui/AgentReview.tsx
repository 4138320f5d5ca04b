import { ScanSearch } from "lucide-react";
import { useState } from "react";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { Explanation } from "@/shared/ui/Explanation";
import { Notice } from "@/shared/ui/status";
import { useLatestReview } from "../model/reviews";

export function AskForReview({ taskId }: { taskId: string }) {
  const request = useAction("post", "/api/tasks/{task_id}/reviews", {
    path: { task_id: taskId },
    inline: true,
  });
  const { data: latest } = useLatestReview(taskId);
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button icon={ScanSearch} busy={latest?.state === "pending"} onClick={() => setOpen(true)}>
        Ask for a review
      </Button>
      {open && (
        <FormDialog
          draft={null}
          title="Ask for a review"
          description="An agent reads the changes. Its findings become draft comments, which you can edit, delete or send."
          onClose={close}
          verb="Review"
          request={request}
          onSubmit={({ text }) => request.mutate(readChoice(text), { onSuccess: close })}
        >
          <AgentChoice usual="Another CLI" />
        </FormDialog>
      )}
    </>
  );
}

export function LatestReview({ taskId }: { taskId: string }) {
  const { data: review } = useLatestReview(taskId);
  switch (review?.state) {
    case undefined:
      return null;
    case "pending":
      return <Notice tone="working">{`${review.agent ?? "An agent"} will review this.`}</Notice>;
    case "failed":
      return (
        <Notice tone="failed">
          <Explanation text={`The review failed. ${review.summary}`} />
        </Notice>
      );
    case "done":
      return (
        <Notice tone="quiet">
          <p className="meta">
            <span>Review{review.agent && ` by ${review.agent}`}</span>
            <span>{plural(review.comments, "comment")}</span>
            <Ago time={review.created_at} />
          </p>
          {review.summary}
        </Notice>
      );
  }
}
