import type { ReactNode } from "react";
import { Conversation } from "@/features/runs/conversation/ui/Conversation";
import { UndeliveredMessages } from "@/features/runs/messages/ui/MessageList";
import { RunQuestions } from "@/features/runs/questions/ui/RunQuestions";
import type { Run } from "@/features/runs/runs/model/api";
import { runLook } from "@/features/runs/runs/model/status";
import { Badge } from "@/shared/ui/status";
import { RunComposer, RunNotices } from "./RunWorkspace";
import "../workspace.css";

interface RunConversationProps {
  run: Run;
  /** What heads it, once the work is finished. */
  head?: ReactNode;
  summaryId?: number;
  aside?: ReactNode;
}

export function RunConversation({ run, head, summaryId, aside }: RunConversationProps) {
  return (
    <div className="talk">
      <div className="talk-main">
        {head}
        <Conversation key={run.id} runId={run.id} summaryId={summaryId}>
          <RunNotices run={run} />
          <RunQuestions runId={run.id} />
          {["starting", "working"].includes(run.status) && (
            <p>
              <Badge {...runLook(run)} />
            </p>
          )}
          <UndeliveredMessages run={run} />
        </Conversation>
        <RunComposer run={run} />
      </div>
      <div className="stage-notes wide-only">{aside}</div>
    </div>
  );
}
