import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Facts } from "@/shared/ui/layout";
import { Badge, Notice } from "@/shared/ui/status";
import type { Decision } from "../model/api";
import { answerOf, decisionLook, SOURCES } from "../model/words";
import { OverrideDialog } from "./OverrideDialog";
import "./lead.css";

export function DecisionCard({ decision }: { decision: Decision }) {
  const [overruling, setOverruling] = useState(false);
  const { task_id: taskId, options, choices, references } = decision;
  const stands = decision.result === "decided" && decision.overrides.length === 0;
  return (
    <article className="card padded stack decision" aria-label={decision.question}>
      <header className="decision-header">
        <p className="meta grow">
          <span>{SOURCES[decision.source]}</span>
          {taskId ? (
            <Link to="/tasks/$taskId" params={{ taskId }} className="link">
              {decision.title}
            </Link>
          ) : (
            <ProjectName id={decision.project_id} />
          )}
          <Ago time={decision.created_at} />
        </p>
        <Badge {...decisionLook(decision)} />
      </header>
      <p className="decision-question prose">{decision.question}</p>
      {decision.decision && (
        <div className="verdict" data-tone={stands ? "complete" : "quiet"}>
          <strong className="prose">{answerOf(decision)}</strong>
          <p className="prose">{decision.reason}</p>
        </div>
      )}
      {decision.notes.map((note) => (
        <Explanation key={note} text={note} />
      ))}
      {decision.missing && <Notice tone="attention">{`It asks you: ${decision.missing}`}</Notice>}
      {decision.overrides.map(({ choices, text, by, at, effect }) => (
        <div key={at} className="verdict" data-tone="attention">
          <strong className="prose">{[choices.join(", "), text].filter(Boolean).join(": ")}</strong>
          <p className="meta">
            <span>{by}</span>
            <Ago time={at} />
            <span>{effect}</span>
          </p>
        </div>
      ))}
      <div className="decision-header">
        <details className="grow">
          <summary className="faint">Details</summary>
          <Facts
            facts={{
              Options: options.map(({ label }) => label).join(" · "),
              "In its words": choices.length > 0 && decision.decision,
              Action: decision.action,
              Confidence: decision.confidence,
              Read: references.length > 0 && <code>{references.join(", ")}</code>,
              Agent: [decision.agent, decision.model].filter(Boolean).join(", "),
              Id: <code>{decision.id}</code>,
            }}
          />
        </details>
        <Button onClick={() => setOverruling(true)}>
          {decision.result === "decided" ? "Overrule" : "Decide it yourself"}
        </Button>
      </div>
      {overruling && <OverrideDialog decision={decision} onClose={() => setOverruling(false)} />}
    </article>
  );
}
