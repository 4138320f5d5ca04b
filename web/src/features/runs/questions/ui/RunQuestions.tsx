import { Ago } from "@/shared/ui/Ago";
import { useOpenQuestions } from "../model/api";
import { QuestionBody } from "./QuestionBody";

/** One run's open questions, each with its form. */
export function RunQuestions({ runId }: { runId: string }) {
  const questions = useOpenQuestions().data?.filter((question) => question.run_id === runId);
  return questions?.map((question) => (
    <article key={question.id} className="card padded stack call" data-tone="attention">
      <p className="eyebrow">
        {question.kind} · <Ago time={question.created_at} />
      </p>
      <QuestionBody question={question} />
    </article>
  ));
}
