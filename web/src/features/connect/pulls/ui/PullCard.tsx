import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { CodeBlock } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, Lamp, Notice } from "@/shared/ui/status";
import { usePull, usePulls, type Note, type Pull } from "../model/api";
import { CHECK_TONES, NOTE_LOOKS, pullLook } from "../model/words";
import "./pulls.css";

/** The task's newest pull request, if it has one. */
export function PullCard({ taskId }: { taskId: string }) {
  const has = usePulls({ task_id: taskId, history: true, limit: 1 }).data?.total;
  return has ? <Newest taskId={taskId} /> : null;
}

function Newest({ taskId }: { taskId: string }) {
  const refresh = useAction("post", "/api/tasks/{task_id}/pull/refresh", {
    path: { task_id: taskId },
  });
  const forward = useAction("post", "/api/tasks/{task_id}/pull/forward", {
    path: { task_id: taskId },
  });
  return (
    <Loaded query={usePull(taskId)}>
      {(pull) => (
        <article className="card padded stack" aria-label="Pull request">
          <div className="cluster">
            <h2>
              <Outside url={pull.url}>Pull request #{pull.number}</Outside>
            </h2>
            <span className="pull-state">
              <Badge {...pullLook(pull)} />
            </span>
            {pull.state === "open" && (
              <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
                Ask GitHub now
              </Button>
            )}
          </div>
          {pull.problem && <Notice tone="attention">{pull.problem}</Notice>}
          {pull.holdup && pull.notes.some(({ state }) => state === "due") && (
            <Notice
              tone="attention"
              action={
                <Button busy={forward.isPending} onClick={() => forward.mutate({ note_ids: [] })}>
                  Send now
                </Button>
              }
            >
              {pull.holdup}
            </Notice>
          )}
          <Checks checks={pull.checks} />
          {pull.notes.toReversed().map((note) => (
            <NoteView key={note.id} note={note}>
              {note.state === "held" && pull.state === "open" && (
                <div className="cluster">
                  <Button
                    busy={forward.isPending}
                    onClick={() => forward.mutate({ note_ids: [note.id] })}
                  >
                    Forward to the agent
                  </Button>
                  <span className="faint">{note.held_because}</span>
                </div>
              )}
            </NoteView>
          ))}
        </article>
      )}
    </Loaded>
  );
}

function Checks({ checks }: { checks: Pull["checks"] }) {
  if (checks.length === 0) return null;
  return (
    <ul className="cluster pull-checks" aria-label="Checks">
      {checks.map(({ name, state, url }, index) => (
        <li key={index}>
          <Lamp tone={CHECK_TONES[state]} /> <Outside url={url}>{name}</Outside>{" "}
          <span className="faint">{state}</span>
        </li>
      ))}
    </ul>
  );
}

/** As plain text, so that you read exactly what the agent would. */
function NoteView({ note, children }: { note: Note; children: ReactNode }) {
  return (
    <div className="stack tight pull-note">
      <div className="cluster">
        <p className="meta grow">
          <b>
            <Outside url={note.url}>{note.author}</Outside>
          </b>
          {note.place && <code>{note.place}</code>}
          <Ago time={note.created_at} />
        </p>
        <Badge {...NOTE_LOOKS[note.state]} />
      </div>
      {note.kind === "check" ? (
        <CodeBlock>{note.text || "It failed, and gave no output."}</CodeBlock>
      ) : (
        <p className="prose">{note.text}</p>
      )}
      {children}
    </div>
  );
}

function Outside({ url, children }: { url: string | null; children: ReactNode }) {
  if (!url) return children;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}
