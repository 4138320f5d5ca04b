import { Link } from "@tanstack/react-router";
import { Pencil, Plus, Power, Send } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice, type Look } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useChangeTelegram, useTelegram, type TelegramState } from "../model/api";
import { TelegramDialog } from "./TelegramDialog";

export function Telegram() {
  const query = useTelegram();
  const [editing, setEditing] = useState(false);
  const edit = () => setEditing(true);
  const add = query.data?.bot_token === null && (
    <Button icon={Plus} onClick={edit}>
      Connect a bot
    </Button>
  );
  return (
    <Section title="Telegram" aside={add}>
      <Loaded query={query}>
        {(state) => (
          <>
            {state.bot_token ? (
              <Bot state={state} onEdit={edit} />
            ) : (
              <p className="nothing">A bot brings questions to your chat, with buttons.</p>
            )}
            {editing && <TelegramDialog state={state} onClose={() => setEditing(false)} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function look({ problem, bot_name }: TelegramState): Look {
  if (problem) return { label: "Failing", tone: "failed" };
  return bot_name
    ? { label: "Connected", tone: "complete" }
    : { label: "Connecting", tone: "quiet" };
}

function Bot({ state, onEdit }: { state: TelegramState; onEdit: () => void }) {
  const change = useChangeTelegram();
  const test = useAction("post", "/api/telegram/test");
  const [confirmation, confirm] = useConfirm();
  const { allowed_user_ids: users, stranger } = state;
  const tell = ({ sent_to }: { sent_to: number[] }) =>
    toast(sent_to.length ? "It works. Look in Telegram." : "It works, but no user is allowed yet.");
  return (
    <>
      <ul className="card rows">
        <li className="row">
          <div className="grow">
            <p className="prose">{state.bot_name ? `@${state.bot_name}` : "Your bot"}</p>
            <p className="meta">
              <span>
                {users.length ? `answers ${users.join(", ")}` : "message it to get access"}
              </span>
              {state.chat_id !== 0 && <span>asks in chat {state.chat_id}</span>}
              <span>{state.agent_token ? "with an operator" : "no operator"}</span>
            </p>
            {[state.problem, state.warning].filter(Boolean).map((text) => (
              <p key={text} className="faint prose">
                {text}
              </p>
            ))}
          </div>
          <Badge {...look(state)} />
          <Menu
            label="Actions for the Telegram bot"
            items={[
              {
                label: "Test the connection",
                icon: Send,
                act: () => test.mutate(undefined, { onSuccess: tell }),
              },
              { label: "Edit", icon: Pencil, act: onEdit },
              {
                label: "Disconnect",
                icon: Power,
                danger: true,
                act: () =>
                  confirm({
                    title: "Disconnect the bot?",
                    impact: "Both tokens are forgotten. The operator’s memory is kept.",
                    verb: "Disconnect",
                    act: () => change.mutate({ bot_token: "", agent_token: "" }),
                  }),
              },
            ]}
          />
        </li>
        {stranger && (
          <li className="row">
            <p className="grow prose">
              User {stranger.id}, who goes by “{stranger.name}”, wrote to it and got no answer.
            </p>
            <Button
              onClick={() =>
                confirm({
                  title: `Allow user ${stranger.id}?`,
                  impact: "They can then answer every question. Anyone can take any name.",
                  verb: "Allow",
                  act: () => change.mutate({ allowed_user_ids: [...users, stranger.id] }),
                })
              }
            >
              Allow
            </Button>
          </li>
        )}
        {state.chats.map(({ id, run_id, memory, summary }) => (
          <li key={id} className="row">
            <div className="grow">
              {run_id && (
                <Link to="/runs/$runId" params={{ runId: run_id }}>
                  The operator for {id}
                </Link>
              )}
              {memory && <p className="faint prose">Memory: {memory}</p>}
              {summary && <p className="faint prose">Summary: {summary}</p>}
            </div>
          </li>
        ))}
        {state.undelivered.map((lost, index) => (
          <li key={index} className="row">
            <div className="grow">
              <p className="prose">{lost.text.slice(0, 200)}</p>
              <p className="meta">
                <span>{lost.problem}</span>
                <Ago time={lost.created_at} />
              </p>
            </div>
            <Badge label={lost.state === "failed" ? "Not sent" : "Uncertain"} tone="failed" />
          </li>
        ))}
      </ul>
      <ErrorNotice error={change.error} />
      {confirmation}
    </>
  );
}
