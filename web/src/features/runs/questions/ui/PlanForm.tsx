import { useRef } from "react";
import { Markdown } from "@/features/base/markdown/ui/Preview";
import { Button } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { useConfirm } from "@/shared/ui/useConfirm";
import type { Question } from "../model/api";
import { firstClick } from "../model/clicks";

interface PlanFormProps {
  question: Question;
  busy: boolean;
  onAnswer: (answers: string[]) => void;
}

export function PlanForm({ question, busy, onAnswer }: PlanFormProps) {
  const comments = useRef<HTMLTextAreaElement>(null);
  const [confirmation, confirm] = useConfirm();

  function approve() {
    const act = () => onAnswer(["approve"]);
    if (!comments.current?.value.trim()) return act();
    confirm({
      title: "Approve without your comments?",
      impact: "The agent gets them only if you send the plan back.",
      verb: "Approve as it is",
      act,
    });
  }

  return (
    <>
      <Form
        draft={`answer ${question.id}`}
        plainlyUnsent
        onSubmit={({ text }) => onAnswer([`send back: ${text("comments")}`])}
      >
        <section className="plan-text" aria-label="The plan" tabIndex={0}>
          <Markdown text={question.detail} />
        </section>
        <fieldset className="stack tight" disabled={busy}>
          <textarea
            ref={comments}
            className="input"
            name="comments"
            rows={2}
            maxLength={19_000}
            aria-label="Comments on the plan"
            placeholder="What should change, if you send it back"
            required
          />
          <div className="cluster">
            <Button variant="primary" onClick={(click) => firstClick(approve)(click)}>
              Approve
            </Button>
            <Button type="submit">Send back</Button>
          </div>
        </fieldset>
      </Form>
      {confirmation}
    </>
  );
}
