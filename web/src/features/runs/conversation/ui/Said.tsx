import { memo, useState, type ReactNode } from "react";
import { AgentText } from "@/features/base/markdown/ui/AgentText";
import type { Question } from "@/features/runs/questions/model/api";
import { apiAddress } from "@/shared/api/address";
import { dayAndTime, dayOf, timeOfDay, useNow } from "@/shared/lib/time";
import { CodeBlock } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import type { Item } from "../model/items";
import { Unfold } from "./Unfold";
import "@/features/base/markdown/ui/markdown.css";
import "./conversation.css";

const PLACES = { inbox: "", terminal: "in the terminal", rule: "by a rule" };
const ATTACHED = /\/(\w+)\/attachments\/([\w.-]+\.(?:png|jpe?g|gif|webp))/gi;
const LONG = { characters: 500, lines: 7 };

export const Words = ({ text }: { text: string }) => (
  <div className="markdown words">
    <AgentText text={text} />
  </div>
);

interface OfRun {
  runId: string;
  item: Item;
}

/** Any item but a tool call. */
export const Said = memo(function Said({ runId, item, isSummary }: OfRun & { isSummary: boolean }) {
  const { kind, text, question } = item;
  // An open one stands at the end, with its form.
  if (question) return question.state !== "open" && <Asked question={question} />;
  switch (kind) {
    case "user":
      return <Prompt runId={runId} item={item} />;
    case "plan":
      return (
        <div className="said-card to-do">
          <p className="eyebrow">To do</p>
          <Words text={text} />
        </div>
      );
    case "notice":
      return (
        <p className="said-notice faint">
          <span className="prose">
            {text} <When time={item.at} />
          </span>
        </p>
      );
    default:
      return isSummary ? (
        <Folded title="The summary, as above">
          <Words text={text} />
        </Folded>
      ) : (
        <Words text={text} />
      );
  }
});

function When({ time }: { time: string }) {
  const isToday = dayOf(Date.parse(time)) === dayOf(useNow());
  return <time dateTime={time}>{isToday ? timeOfDay(time) : dayAndTime(time)}</time>;
}

function Folded({ title, children }: { title: string; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div>
      <Unfold isOpen={isOpen} onChange={setOpen}>
        {title}
      </Unfold>
      {isOpen && children}
    </div>
  );
}

function Prompt({ runId, item: { text, author, at } }: OfRun) {
  const [isOpen, setOpen] = useState(false);
  const isLong = text.length > LONG.characters || text.split("\n").length > LONG.lines;
  return (
    <div className="said-prompt">
      <p className="meta">
        <span>{author ?? "Prompt"}</span>
        <When time={at} />
      </p>
      <p className="prose" data-folded={isLong && !isOpen}>
        {text}
      </p>
      {isLong && (
        <Unfold isOpen={isOpen} onChange={setOpen}>
          {isOpen ? "Show less" : "Show all"}
        </Unfold>
      )}
      {[...text.matchAll(ATTACHED)]
        .filter(([, run]) => run === runId)
        .map(([, , name], index) => (
          <img
            key={index}
            src={apiAddress(`/api/runs/${runId}/attachments/${name}`)}
            alt="Attached"
            loading="lazy"
            onError={({ currentTarget }) => (currentTarget.hidden = true)}
          />
        ))}
    </div>
  );
}

function Asked({ question }: { question: Question }) {
  const { kind, text, detail, answer, answered_by, answered_in, reason, delivery } = question;
  return (
    <div className="said-card">
      <p className="eyebrow">{kind}</p>
      {kind === "plan" ? (
        <Folded title="Read the plan">
          <Words text={detail} />
        </Folded>
      ) : (
        <>
          <p className="question-text prose">{text}</p>
          {detail && <CodeBlock>{detail}</CodeBlock>}
        </>
      )}
      <div className="cluster">
        <strong className="prose">{answer ?? "Not answered"}</strong>
        <span className="faint">
          {[answered_by && `by ${answered_by}`, answered_in && PLACES[answered_in]]
            .filter(Boolean)
            .join(", ")}
        </span>
        {delivery === "pending" && <Badge label="On its way" tone="working" />}
        {delivery === "failed" && <Badge label="Not delivered" tone="failed" />}
      </div>
      {reason && <p className="faint prose">{reason}</p>}
    </div>
  );
}
