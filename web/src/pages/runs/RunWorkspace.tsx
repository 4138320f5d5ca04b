import type { ReactNode } from "react";
import { Composer } from "@/features/runs/messages/ui/Composer";
import { MessageList } from "@/features/runs/messages/ui/MessageList";
import { Answered } from "@/features/runs/questions/ui/Answered";
import { RunQuestions } from "@/features/runs/questions/ui/RunQuestions";
import type { Run } from "@/features/runs/runs/model/api";
import { CONTINUITIES, hasProcess, takesMessages } from "@/features/runs/runs/model/status";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import { useNarrow } from "@/shared/lib/media";
import { Explanation } from "@/shared/ui/Explanation";
import { Notice } from "@/shared/ui/status";
import "../workspace.css";

/** A run's terminal, and beside it all that passes between the agent and you. */
export function RunWorkspace({ run, brief }: { run: Run; brief?: ReactNode }) {
  const narrow = useNarrow();
  return (
    <div className="stage">
      <div className="stage-notes">
        <RunQuestions runId={run.id} />
        <RunNotices run={run} />
        {!narrow && <Answered runId={run.id} />}
        {!narrow && brief}
      </div>
      <RunTerminal run={run} />
      <div className="stage-talk">
        <div className="stage-messages">
          <MessageList runId={run.id} brief={narrow} />
        </div>
        <RunComposer run={run} />
      </div>
    </div>
  );
}

export function RunComposer({ run }: { run: Run }) {
  const canStop = run.has_turns && ["working", "waiting"].includes(run.status);
  return takesMessages(run) && <Composer key={run.id} runId={run.id} canStop={canStop} />;
}

export function RunNotices({ run }: { run: Run }) {
  const resumed = hasProcess(run) && CONTINUITIES[run.continuity ?? "fresh"];
  return (
    <>
      {run.detail && (
        <Notice tone={run.status === "failed" ? "failed" : "quiet"}>
          <Explanation text={run.detail} />
        </Notice>
      )}
      {resumed && (
        <Notice tone={run.continuity_note ? "attention" : "quiet"}>
          Resumed {resumed}. {run.continuity_note}
        </Notice>
      )}
    </>
  );
}
