import { ArrowUp, MessageCirclePlus, Paperclip, Square, X } from "lucide-react";
import { useState } from "react";
import { useWords } from "@/features/people/enduser/model/words";
import { Problem, Shown } from "@/features/people/enduser/ui/Problem";
import type { Schemas } from "@/shared/api/client";
import { useNarrow } from "@/shared/lib/media";
import { sendOnEnter } from "@/shared/lib/shortcuts";
import { Button, IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Form } from "@/shared/ui/Form";
import { Empty } from "@/shared/ui/states";
import {
  ANSWER,
  FILE_TYPES,
  useChatAction,
  useConversation,
  useSend,
  useUpload,
} from "../model/chat";
import { TurnView } from "./TurnView";
import "./assistant.css";

export function Chat({ hidden }: { hidden: boolean }) {
  const t = useWords();
  const narrow = useNarrow();
  const conversation = useConversation();
  const [send, action, upload] = [useSend(), useChatAction(), useUpload()];
  const [draft, setDraft] = useState("");
  const [files, setFiles] = useState<Schemas["Uploaded"][]>([]);
  const [leaving, setLeaving] = useState(false);

  const { question, state, turns = [] } = conversation.data ?? {};
  const ownTurn = turns.some(
    (turn) => turn.kind === "chat" && ["queued", "running"].includes(turn.state),
  );
  const message = [draft.trim(), ...files.map(({ name, url }) => `📎 ${name} <${url}>`)]
    .join("\n")
    .trim();
  const canSend = Boolean(message) && !ownTurn && !send.isPending && !upload.isPending;

  function submit() {
    if (!canSend) return;
    upload.reset();
    send.mutate(
      { message: question ? ANSWER + message : message },
      {
        onSuccess() {
          setDraft((now) => (now === draft ? "" : now));
          setFiles([]);
        },
      },
    );
  }

  return (
    <div className="chat" hidden={hidden}>
      <div
        className="chat-log"
        role="log"
        aria-label={t("Conversation")}
        aria-busy={state === "working"}
        tabIndex={0}
      >
        <div className="stack">
          <Shown query={conversation}>
            {() =>
              turns.length === 0 ? (
                <Empty title={t("How can I help?")}>
                  {t("You can close this page while the assistant works.")}
                </Empty>
              ) : (
                turns.map((turn) => <TurnView key={turn.run_id} turn={turn} />)
              )
            }
          </Shown>
          <div className="cluster chat-choices">
            {question?.choices.map((choice) => (
              <Button
                key={choice}
                variant="primary"
                busy={send.isPending}
                onClick={() => send.mutate({ message: ANSWER + choice })}
              >
                {choice}
              </Button>
            ))}
          </div>
        </div>
      </div>
      <Form
        draft="assistant chat"
        plainlyUnsent
        className="stack tight chat-foot"
        onSubmit={submit}
      >
        <Problem error={upload.error ?? send.error ?? action.error} />
        {files.map((file) => (
          <div key={file.url} className="cluster">
            <span className="grow prose">📎 {file.name}</span>
            <IconButton
              label={t("Remove {}", file.name)}
              icon={X}
              onClick={() => setFiles(files.filter((other) => other !== file))}
            />
          </div>
        ))}
        <div className="composer-row">
          {turns.length > 0 && state !== "working" && (
            <IconButton
              label={t("New conversation")}
              icon={MessageCirclePlus}
              onClick={() => setLeaving(true)}
            />
          )}
          <FilePicker
            label={t("Attach a file")}
            icon={Paperclip}
            accept={FILE_TYPES}
            busy={upload.isPending}
            onPick={(file) =>
              upload.mutate(file, {
                onSuccess: (stored) => setFiles((earlier) => [...earlier, stored]),
              })
            }
          />
          <textarea
            className="input"
            rows={1}
            aria-label={t("Message")}
            placeholder={t(question ? "Your answer" : "Message")}
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
            onKeyDown={narrow ? undefined : sendOnEnter}
          />
          {state === "working" && (
            <IconButton
              label={t("Stop")}
              icon={Square}
              variant="danger"
              busy={action.isPending}
              onClick={() => action.mutate("stop")}
            />
          )}
          {!ownTurn && (
            <IconButton
              type="submit"
              label={t("Send")}
              icon={ArrowUp}
              variant="primary"
              disabled={!canSend}
            />
          )}
        </div>
      </Form>
      {leaving && (
        <Dialog
          title={t("New conversation")}
          description={t("The assistant starts afresh, and this conversation leaves the page.")}
          onClose={() => setLeaving(false)}
        >
          <div className="form-actions">
            <Button onClick={() => setLeaving(false)}>{t("Not now")}</Button>
            <Button
              variant="primary"
              onClick={() => action.mutate("session", { onSettled: () => setLeaving(false) })}
            >
              {t("New conversation")}
            </Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
