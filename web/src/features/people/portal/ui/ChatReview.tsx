import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Html } from "@/features/base/markdown/ui/Html";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextArea, TextField } from "@/shared/ui/fields";
import { CodeBlock, Section } from "@/shared/ui/layout";
import { Badge, Notice } from "@/shared/ui/status";
import type { ChatRow, WholeChat } from "../model/admin";
import "@/features/assistant/ui/assistant.css";
import "@/features/base/markdown/ui/markdown.css";

const DRAFT_LOOKS = {
  new: { label: "New draft", tone: "attention" },
  accepted: { label: "Accepted", tone: "complete" },
  declined: { label: "Declined", tone: "quiet" },
} as const;

export function ChatMeta({ chat }: { chat: ChatRow }) {
  return (
    <span className="meta">
      <ProjectName id={chat.project_id} />
      <span>{chat.email}</span>
      <span>{chat.kind === "ask" ? "question" : "brainstorm"}</span>
      <Ago time={chat.updated_at} />
    </span>
  );
}

export function ChatRows({ chats }: { chats: ChatRow[] }) {
  return (
    <ul className="card rows">
      {chats.map((chat) => (
        <li key={chat.id} className="row">
          <div className="grow">
            <Link to="/clients" search={{ chat: chat.id }} className="row-link">
              {chat.title}
            </Link>
            <ChatMeta chat={chat} />
          </div>
          {chat.draft_state && <Badge {...DRAFT_LOOKS[chat.draft_state]} />}
        </li>
      ))}
    </ul>
  );
}

export function ChatReview({ chat }: { chat: WholeChat }) {
  return (
    <>
      {chat.draft && (
        <Section title="Draft PRD" aside={<Badge {...DRAFT_LOOKS[chat.draft.state]} />}>
          <div className="card padded portal-draft">
            <Html html={chat.draft.html} />
          </div>
          <Decision chat={chat} />
        </Section>
      )}
      <Section title="Conversation">
        {chat.exchanges.map(({ message, state, html, cause, withheld }, index) => (
          <div key={index} className="stack turn portal-turn">
            {message && <p className="said prose">{message}</p>}
            {state === "waiting" && <p className="faint">The reply is being written.</p>}
            {state === "answered" && html && <Html html={html} />}
            {state === "refused" && (
              <Notice tone="attention">
                <>The client was not shown this reply. {cause}</>
              </Notice>
            )}
            {withheld && <CodeBlock>{withheld}</CodeBlock>}
            {state === "failed" && <Notice tone="failed">{cause}</Notice>}
          </div>
        ))}
      </Section>
    </>
  );
}

function Decision({ chat }: { chat: WholeChat }) {
  const decline = useAction("post", "/api/portal/admin/chats/{chat_id}/decline", {
    path: { chat_id: chat.id },
  });
  const [accepting, setAccepting] = useState(false);
  return (
    <div className="cluster">
      {chat.task_id ? (
        <Link to="/tasks/$taskId" params={{ taskId: chat.task_id }} className="button">
          Open the job
        </Link>
      ) : (
        <>
          <Button variant="primary" onClick={() => setAccepting(true)}>
            Accept
          </Button>
          {chat.draft_state !== "declined" && (
            <Button busy={decline.isPending} onClick={() => decline.mutate()}>
              Decline
            </Button>
          )}
        </>
      )}
      {accepting && <AcceptDialog chat={chat} onClose={() => setAccepting(false)} />}
    </div>
  );
}

function AcceptDialog({ chat, onClose }: { chat: WholeChat; onClose: () => void }) {
  const accept = useAction("post", "/api/portal/admin/chats/{chat_id}/accept", {
    path: { chat_id: chat.id },
    inline: true,
  });
  return (
    <FormDialog
      draft={`accept chat ${chat.id}`}
      title="Accept the draft"
      description="It becomes a job that writes the PRD, and waits until you approve and start it."
      onClose={onClose}
      verb="Make the job"
      request={accept}
      onSubmit={({ text }) =>
        accept.mutate({ title: text("title"), notes: text("notes") }, { onSuccess: onClose })
      }
    >
      <TextField
        label="Title of the job"
        hint="It names the PRD's file, and an agent takes it as your words."
        name="title"
        defaultValue={chat.title}
        required
      />
      <TextArea label="Notes for the agent" name="notes" rows={3} />
    </FormDialog>
  );
}
