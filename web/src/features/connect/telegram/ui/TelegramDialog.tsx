import { FormDialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { useChangeTelegram, type TelegramState } from "../model/api";

const KEPT = "Empty keeps the present one.";

export function TelegramDialog({ state, onClose }: { state: TelegramState; onClose: () => void }) {
  const change = useChangeTelegram();

  function submit({ text }: Submission) {
    change.mutate(
      {
        bot_token: text("bot_token") || null,
        agent_token: text("agent_token") || null,
        allowed_user_ids: (text("allowed_user_ids").match(/\d+/g) ?? []).map(Number),
        chat_id: Number(text("chat_id")),
      },
      { onSuccess: onClose },
    );
  }

  return (
    <FormDialog
      draft="telegram"
      title="Telegram bot"
      description="The users whom you allow can answer every question."
      onClose={onClose}
      verb="Save"
      request={change}
      onSubmit={submit}
    >
      <TextField
        label="Bot token"
        name="bot_token"
        type="password"
        autoComplete="off"
        hint={state.bot_token ? KEPT : "@BotFather gives you one."}
        required={!state.bot_token}
      />
      <TextField
        mono
        label="Allowed user ids"
        name="allowed_user_ids"
        pattern="[\d\s,]*"
        title="Numbers, with spaces between them"
        hint="If you do not know yours, save, and then write to the bot."
        defaultValue={state.allowed_user_ids.join(" ")}
      />
      <TextField
        mono
        label="Chat for questions"
        name="chat_id"
        pattern="\s*-?\d+\s*"
        title="A number"
        hint="A group’s id is negative. Empty means each user’s own chat."
        defaultValue={state.chat_id || ""}
      />
      <TextField
        label="Agent token"
        name="agent_token"
        type="password"
        autoComplete="off"
        hint={
          state.agent_token
            ? KEPT
            : "Optional. With a token of its own, an operator does what you ask in the chat."
        }
      />
    </FormDialog>
  );
}
