import { AgentText } from "@/features/base/markdown/ui/AgentText";
import { memo } from "react";
import { useDay, useWords } from "@/features/people/enduser/model/words";
import { Problem } from "@/features/people/enduser/ui/Problem";
import { ANSWER, type Turn } from "../model/chat";

export const TurnView = memo(function TurnView({ turn }: { turn: Turn }) {
  const t = useWords();
  const day = useDay();
  const steps = turn.activities.map(({ emoji, label, tool }) => `${emoji} ${label || tool}`);
  const running = turn.state === "running";
  return (
    <article className="stack turn">
      {turn.kind === "daily" ? (
        <p className="eyebrow">
          {t("Daily run")} · {day(turn.created_at)}
        </p>
      ) : (
        <p className="said prose">
          {turn.message
            .replace(new RegExp(`^${ANSWER}`), "")
            .replace(/ <https?:\S+\/api\/v1\/files\/\S+>/g, "")}
        </p>
      )}
      {steps.length > 0 && (
        <details className="steps faint">
          <summary>{running ? steps.at(-1) : t("Steps: {}", steps.length)}</summary>
          <ol>
            {steps.map((step, index) => (
              <li key={index}>{step}</li>
            ))}
          </ol>
        </details>
      )}
      {turn.text.trim() && (
        <div className="answer">
          <AgentText text={turn.text} />
        </div>
      )}
      {turn.question && <p className="asked prose">{turn.question.question}</p>}
      {running && <p className="faint">{t("Working…")}</p>}
      {turn.state === "queued" && <p className="faint">{t("Waiting its turn…")}</p>}
      {turn.state === "stopped" && <p className="faint">{t("Stopped.")}</p>}
      {turn.error && <Problem error={{ code: turn.error, message: turn.error }} />}
    </article>
  );
});
