import { ArrowLeft, ArrowUp, Send } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Problem, Shown } from "@/features/people/enduser/ui/Problem";
import { Html } from "@/features/base/markdown/ui/Html";
import { useGet } from "@/shared/api/hooks";
import { useNarrow } from "@/shared/lib/media";
import { sendOnEnter } from "@/shared/lib/shortcuts";
import { Button, IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Form } from "@/shared/ui/Form";
import { Empty } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useContinueChat, useStartChat, type Chat, type ChatKind } from "../model/client";
import { usePortalWords } from "../model/words";
import { DraftBadge, KINDS } from "./ChatList";
import "@/features/assistant/ui/assistant.css";
import "@/features/base/markdown/ui/markdown.css";

const LONGEST_MESSAGE = 4000;
const OWN_WORDS = {
  refused: "That answer cannot be shown here. Ask in another way, or ask the team.",
  failed: "There is no answer just now. Please try again in a while.",
} as const;

interface NewChatProps {
  project: string;
  kind: ChatKind;
  onBack: () => void;
  onStarted: (id: string) => void;
}

/** Nothing is counted until its first message is sent. */
export function NewChat({ project, kind, onBack, onStarted }: NewChatProps) {
  const t = usePortalWords();
  const start = useStartChat(project, kind);
  return (
    <Frame
      title={t(KINDS[kind].noun)}
      onBack={onBack}
      foot={
        <Composer
          draft={`new chat ${project} ${kind}`}
          busy={start.isPending}
          error={start.error}
          send={(text) => start.mutate(text, { onSuccess: ({ id }) => onStarted(id) })}
        />
      }
    >
      <Empty title={t(KINDS[kind].verb)}>
        {t(KINDS[kind].about)} {t("An AI answers, and can be wrong. The team can read this chat.")}
      </Empty>
    </Frame>
  );
}

export function OpenChat({ id, onBack }: { id: string; onBack: () => void }) {
  const t = usePortalWords();
  const query = useGet("/api/portal/chats/{chat_id}", { path: { chat_id: id } });
  const chat = query.data;
  return (
    <Frame
      title={chat?.title ?? ""}
      onBack={onBack}
      foot={chat && !chat.draft && <Next chat={chat} />}
    >
      <Shown query={query}>
        {({ exchanges, draft }) => (
          <>
            {exchanges.map(({ message, state, html }, index) => (
              <div key={index} className="stack turn portal-turn">
                {message && <p className="said prose">{message}</p>}
                {state === "waiting" && (
                  <p className="faint">{t(message ? "Thinking…" : "Writing the draft…")}</p>
                )}
                {state === "answered" && html && <Html html={html} />}
                {(state === "refused" || state === "failed") && (
                  <Notice tone="attention">{t(OWN_WORDS[state])}</Notice>
                )}
              </div>
            ))}
            {draft && (
              <article className="card padded stack portal-draft">
                <header className="cluster">
                  <h3 className="grow portal-title prose">{draft.title}</h3>
                  <DraftBadge state={draft.state} />
                </header>
                <Html html={draft.html} />
              </article>
            )}
          </>
        )}
      </Shown>
    </Frame>
  );
}

function Next({ chat }: { chat: Chat }) {
  const t = usePortalWords();
  const next = useContinueChat(chat.id);
  const [ending, setEnding] = useState(false);
  const busy = next.isPending || chat.exchanges.some(({ state }) => state === "waiting");
  return (
    <>
      <Composer
        draft={`chat ${chat.id}`}
        busy={busy}
        full={chat.messages_left === 0}
        error={next.error}
        send={(text, onSuccess) => next.mutate(text, { onSuccess })}
      >
        {chat.kind === "brainstorm" && (
          <Button icon={Send} disabled={busy} onClick={() => setEnding(true)}>
            {t("Send to the team")}
          </Button>
        )}
      </Composer>
      {ending && (
        <Dialog
          title={t("Send to the team")}
          description={t(
            "This ends the brainstorm. It is written up as a draft, which you and the team can read.",
          )}
          onClose={() => setEnding(false)}
        >
          <div className="form-actions">
            <Button onClick={() => setEnding(false)}>{t("Not yet")}</Button>
            <Button
              variant="primary"
              onClick={() => {
                next.mutate(null);
                setEnding(false);
              }}
            >
              {t("Send")}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function Frame(props: { title: string; onBack: () => void; foot: ReactNode; children: ReactNode }) {
  const t = usePortalWords();
  return (
    <div className="chat">
      <header className="portal-chat-header">
        <IconButton label={t("Back")} icon={ArrowLeft} onClick={props.onBack} />
        <strong>{props.title}</strong>
      </header>
      <div className="chat-log" role="log" aria-label={t("Conversation")} tabIndex={0}>
        <div className="stack">{props.children}</div>
      </div>
      {props.foot}
    </div>
  );
}

interface ComposerProps {
  draft: string;
  busy: boolean;
  full?: boolean;
  error: Error | null;
  send: (text: string, onSent: () => void) => void;
  children?: ReactNode;
}

function Composer({ draft, busy, full, error, send, children }: ComposerProps) {
  const t = usePortalWords();
  const narrow = useNarrow();
  const [text, setText] = useState("");
  const canSend = Boolean(text.trim()) && !busy;
  const submit = () => canSend && send(text, () => setText((now) => (now === text ? "" : now)));
  return (
    <Form draft={draft} plainlyUnsent className="stack tight chat-foot" onSubmit={submit}>
      <Problem error={error} />
      {children && <div>{children}</div>}
      {full ? (
        <p className="faint">{t("This chat takes no more messages.")}</p>
      ) : (
        <div className="composer-row">
          <textarea
            className="input"
            rows={1}
            maxLength={LONGEST_MESSAGE}
            aria-label={t("Message")}
            placeholder={t("Message")}
            autoFocus={!narrow}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={narrow ? undefined : sendOnEnter}
          />
          <IconButton
            type="submit"
            label={t("Send")}
            icon={ArrowUp}
            variant="primary"
            disabled={!canSend}
          />
        </div>
      )}
    </Form>
  );
}
