import type { Run } from "@/features/runs/runs/model/api";
import { Button } from "@/shared/ui/Button";
import { Badge, type Look } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useMessageAction, useMessages, type Message } from "../model/api";
import "./messages.css";

export const STATES: Record<Message["state"], Look> = {
  queued: { label: "Queued", tone: "working" },
  held: { label: "Held", tone: "attention" },
  sending: { label: "Sending", tone: "working" },
  sent: { label: "Sent", tone: "quiet" },
  delivered: { label: "Delivered", tone: "complete" },
  cancelled: { label: "Cancelled", tone: "quiet" },
  failed: { label: "Not delivered", tone: "failed" },
};

const isWaiting = ({ state }: Message) => state === "queued" || state === "held";

/** With `brief`, only the newest and those that have yet to go. */
export function MessageList({ runId, brief }: { runId: string; brief?: boolean }) {
  const messages = useMessages(runId).data?.items ?? [];
  const shown = messages.filter((message, index) => !brief || index === 0 || isWaiting(message));
  return <List shown={shown} />;
}

/** Those that are not in the conversation. A failed one stays until a later one has arrived. */
export function UndeliveredMessages({ run }: { run: Run }) {
  const messages = useMessages(run.id).data?.items ?? [];
  const arrival = run.has_turns ? "delivered" : "sent";
  const arrived = messages.findIndex(({ state }) => state === arrival);
  const shown = messages.filter(
    (message, index) =>
      isWaiting(message) || (message.state !== "cancelled" && (arrived < 0 || index < arrived)),
  );
  return <List shown={shown} />;
}

function List({ shown }: { shown: Message[] }) {
  if (shown.length === 0) return null;
  return (
    <ol className="messages" aria-label="Messages">
      {shown.toReversed().map((message) => (
        <MessageItem key={message.id} message={message} />
      ))}
    </ol>
  );
}

function MessageItem({ message }: { message: Message }) {
  const act = useMessageAction(message);
  return (
    <li className="message">
      <p className="prose message-text" tabIndex={message.text.length > 200 ? 0 : undefined}>
        {message.text}
      </p>
      <Badge {...STATES[message.state]} />
      {message.reason && (
        <p className="faint prose">
          <Ticks text={message.reason} />
        </p>
      )}
      {isWaiting(message) && (
        <div className="cluster">
          {message.state === "held" && (
            <Button onClick={() => act.mutate("send-now")}>Send now</Button>
          )}
          <Button variant="quiet" onClick={() => act.mutate("cancel")}>
            Take back
          </Button>
        </div>
      )}
    </li>
  );
}
