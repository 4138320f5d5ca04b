import { Square, SquareCheck } from "lucide-react";
import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import type { Part } from "../model/api";
import { firstClick } from "../model/clicks";
import { answerOf, NO_REPLY, withPick, withText, type Reply } from "../model/replies";

interface QuestionFormProps {
  id: string;
  parts: Part[];
  busy: boolean;
  onAnswer: (answers: string[]) => void;
}

/** A lone single choice is answered by one tap; anything else is filled in and then sent. */
export function QuestionForm({ id, parts, busy, onAnswer }: QuestionFormProps) {
  const [replies, setReplies] = useState<Reply[]>(parts.map(() => NO_REPLY));
  const answers = replies.map(answerOf);
  const oneTap = parts.length === 1 && !parts[0]?.multiple;
  return (
    <Form draft={`answer ${id}`} plainlyUnsent onSubmit={() => onAnswer(answers)}>
      {parts.map((part, index) => {
        const reply = replies[index] ?? NO_REPLY;
        const update = (changed: Reply) => setReplies(replies.with(index, changed));
        return (
          <fieldset key={index} className="stack tight" disabled={busy}>
            <legend className="question-text prose">{part.text}</legend>
            <div className="choices">
              {part.choices.map(({ label, description }, position) => {
                const picked = reply.picks.includes(label);
                return (
                  <button
                    key={position}
                    type="button"
                    className="choice"
                    aria-pressed={oneTap ? undefined : picked}
                    onClick={
                      oneTap
                        ? firstClick(() => onAnswer([label]))
                        : () => update(withPick(part, reply, label))
                    }
                  >
                    {part.multiple && (picked ? <SquareCheck /> : <Square />)}
                    <span>
                      {label}
                      {description && <span className="faint">{description}</span>}
                    </span>
                  </button>
                );
              })}
            </div>
            <div className="cluster">
              <input
                className="input grow"
                aria-label="Your answer"
                placeholder={part.choices.length > 0 ? "Or in your own words" : "Your answer"}
                value={reply.text}
                onChange={({ target }) => update(withText(part, reply, target.value))}
              />
              {index === parts.length - 1 && (
                <Button type="submit" variant="primary" disabled={!answers.every(Boolean)}>
                  Answer
                </Button>
              )}
            </div>
          </fieldset>
        );
      })}
    </Form>
  );
}
