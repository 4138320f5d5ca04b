import { Button } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { CodeBlock } from "@/shared/ui/layout";
import type { Question } from "../model/api";
import { firstClick } from "../model/clicks";

interface PermissionFormProps {
  question: Question;
  busy: boolean;
  onAnswer: (answers: string[]) => void;
}

export function PermissionForm({ question, busy, onAnswer }: PermissionFormProps) {
  return (
    <Form
      draft={`answer ${question.id}`}
      plainlyUnsent
      onSubmit={({ text }) => onAnswer([`deny ${text("reason")}`])}
    >
      <p className="question-text prose">{question.text}</p>
      {question.detail && <CodeBlock>{question.detail}</CodeBlock>}
      <fieldset className="stack tight" disabled={busy}>
        <div className="cluster">
          <Button variant="primary" onClick={firstClick(() => onAnswer(["allow"]))}>
            Allow
          </Button>
          <Button onClick={firstClick(() => onAnswer(["always"]))}>Always for this project</Button>
        </div>
        <div className="cluster">
          <input
            className="input grow"
            name="reason"
            aria-label="Reason for denying"
            placeholder="Why not, if you deny it"
            autoComplete="off"
          />
          <Button type="submit" variant="danger">
            Deny
          </Button>
        </div>
      </fieldset>
    </Form>
  );
}
