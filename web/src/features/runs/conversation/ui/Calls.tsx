import { useState, type ComponentType } from "react";
import { LineCounts } from "@/features/work/review/ui/LineCounts";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { CodeBlock } from "@/shared/ui/layout";
import { Badge, ErrorNotice, type Look } from "@/shared/ui/status";
import { useWholeItem } from "../model/api";
import { diffLines, inputText, tally, toolName } from "../model/calls";
import type { Item } from "../model/items";
import { Unfold } from "./Unfold";

/** A call that worked has no mark. */
const MARKS: Partial<Record<NonNullable<Item["status"]>, Look>> = {
  failed: { label: "failed", tone: "failed" },
  denied: { label: "denied", tone: "attention" },
  running: { label: "running", tone: "working" },
};

interface Where {
  runId: string;
  /** Shows what a call's subagent did. */
  Steps: ComponentType<{ runId: string; under: number }>;
}

/** Calls that follow each other, folded into one line. */
export function Calls({ calls, ...where }: Where & { calls: Item[] }) {
  const [isOpen, setOpen] = useState(false);
  const isSeveral = calls.length > 1;
  const running = calls.findLast(({ status }) => status === "running");
  return (
    <div className="calls" data-several={isSeveral}>
      {isSeveral && (
        <Unfold isOpen={isOpen} onChange={setOpen}>
          <strong>{plural(calls.length, "call")}</strong>
          <span className="unfold-text">
            {running ? <code>{running.text}</code> : tally(calls)}
          </span>
          {Object.entries(MARKS).map(([status, { label, tone }]) => {
            const count = calls.filter((call) => call.status === status).length;
            return count > 0 && <Badge key={status} label={`${count} ${label}`} tone={tone} />;
          })}
        </Unfold>
      )}
      {(isOpen || !isSeveral) && (
        <ul>
          {calls.map((call) => (
            // One that is being read stays when the next call joins it.
            <Call key={call.id} call={call} onOpen={() => setOpen(true)} {...where} />
          ))}
        </ul>
      )}
    </div>
  );
}

function Call({ call, onOpen, ...where }: Where & { call: Item; onOpen: () => void }) {
  const [isOpen, setOpen] = useState(false);
  const mark = call.status && MARKS[call.status];
  const lines = call.diff && !call.is_cut ? diffLines(call.diff) : [];
  const count = (wanted: string) => lines.filter(({ kind }) => kind === wanted).length;
  return (
    <li>
      <Unfold
        isOpen={isOpen}
        onChange={(to) => {
          setOpen(to);
          onOpen();
        }}
      >
        <strong>{toolName(call)}</strong>
        <code className="unfold-text">{call.text}</code>
        {call.steps > 0 && <span className="faint">{plural(call.steps, "step")}</span>}
        {lines.length > 0 && <LineCounts additions={count("added")} deletions={count("removed")} />}
        {mark && <Badge {...mark} />}
      </Unfold>
      {isOpen && <CallBody listed={call} {...where} />}
    </li>
  );
}

function CallBody({ listed, runId, Steps }: Where & { listed: Item }) {
  const [wantsAll, setWantsAll] = useState(false);
  const whole = useWholeItem(runId, listed, wantsAll);
  const call = whole.data ?? listed;
  // A diff says all that the input and the output of an edit do.
  const isEdit = !!call.diff && call.status === "ok";
  const input = inputText(call);
  return (
    <div className="call-body">
      {!isEdit && input && <CodeBlock>{input}</CodeBlock>}
      {call.diff && <Diff diff={call.diff} />}
      {call.steps > 0 && <Steps runId={runId} under={call.id} />}
      {!isEdit && call.output && <CodeBlock>{call.output}</CodeBlock>}
      {!isEdit && !call.output && call.status !== "running" && <p className="faint">No output.</p>}
      <ErrorNotice error={whole.error} />
      {call.is_cut && (
        <Button
          variant="quiet"
          busy={whole.isFetching}
          onClick={() => (wantsAll ? void whole.refetch() : setWantsAll(true))}
        >
          Load all of it
        </Button>
      )}
    </div>
  );
}

function Diff({ diff }: { diff: string }) {
  return (
    <pre className="code-block call-diff" tabIndex={0}>
      {diffLines(diff).map(({ kind, text }, index) => (
        <span key={index} data-line={kind}>
          {text || " "}
        </span>
      ))}
    </pre>
  );
}
