import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { CodeBlock } from "@/shared/ui/layout";
import { Ticks } from "@/shared/ui/Ticks";
import { useAnswer, type Question } from "../model/api";
import { PermissionForm } from "./PermissionForm";
import { PlanForm } from "./PlanForm";
import { QuestionForm } from "./QuestionForm";
import "./questions.css";

/** A question of any kind, with the form that answers it. */
export function QuestionBody({ question }: { question: Question }) {
  return (
    <>
      {question.reason && <p className="faint">{question.reason}</p>}
      {/* A question that was reopened starts afresh. */}
      <AnswerForm key={question.reason} question={question} />
    </>
  );
}

function AnswerForm({ question }: { question: Question }) {
  const answer = useAnswer(question);
  const control = { busy: answer.isPending || answer.isSuccess, onAnswer: answer.mutate };
  if (question.answerable === false && question.kind !== "dialog") {
    return (
      <div className="stack">
        <p className="question-text prose">{question.text}</p>
        {question.detail && <CodeBlock>{question.detail}</CodeBlock>}
        <p className="faint">
          Answer it on {question.machine}, which lets this machine only watch.
        </p>
      </div>
    );
  }
  switch (question.kind) {
    case "question":
      return <QuestionForm id={question.id} parts={question.parts} {...control} />;
    case "permission":
      return <PermissionForm question={question} {...control} />;
    case "plan":
      return <PlanForm question={question} {...control} />;
    case "dialog":
      return (
        <div className="stack">
          <p className="question-text prose">
            <Ticks text={question.text} />
          </p>
          {question.detail && <CodeBlock>{question.detail}</CodeBlock>}
          <RunLink
            runId={question.run_id}
            taskId={question.task_id}
            machine={question.machine}
            toTerminal
            className="button primary"
          >
            Answer in the terminal
          </RunLink>
        </div>
      );
  }
}
