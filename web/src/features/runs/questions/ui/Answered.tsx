import { useStore } from "@/shared/lib/store";
import { Badge, type Look } from "@/shared/ui/status";
import { justAnswered, useQuestion, type Question } from "../model/api";

const DELIVERIES: Record<NonNullable<Question["delivery"]>, Look> = {
  pending: { label: "On its way", tone: "working" },
  sent: { label: "Sent", tone: "complete" },
  delivered: { label: "Delivered", tone: "complete" },
  failed: { label: "Not delivered", tone: "failed" },
};

/** The answers just given in this tab, each with how far it has got. */
export function Answered({ runId }: { runId?: string }) {
  const all = useStore(justAnswered);
  const shown = runId ? all.filter((question) => question.run_id === runId).slice(0, 1) : all;
  if (shown.length === 0) return null;
  return (
    <ul className="card rows" aria-label="Just answered">
      {shown.map((question) => (
        <AnsweredRow key={question.id} answered={question} />
      ))}
    </ul>
  );
}

function AnsweredRow({ answered }: { answered: Question }) {
  const question = useQuestion(answered).data ?? answered;
  return (
    <li className="row">
      <div className="grow">
        <p className="faint prose">{question.text}</p>
        <p className="prose">{question.answer}</p>
        {question.reason && <p className="faint prose">{question.reason}</p>}
      </div>
      {/* It has no delivery once it is reopened. */}
      <Badge {...DELIVERIES[question.delivery ?? "failed"]} />
    </li>
  );
}
