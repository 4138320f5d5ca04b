import { SendHorizontal } from "lucide-react";
import { useState } from "react";
import { sendOnEnter } from "@/shared/lib/shortcuts";
import { IconButton } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { useSendMessage } from "../model/api";
import "./messages.css";

// An unsent text survives a look at another tab or page.
const drafts = new Map<string, string>();

export function Composer({ runId, machine }: { runId: string; machine?: string }) {
  const send = useSendMessage(runId, machine);
  const [text, setText] = useState(drafts.get(runId) ?? "");
  const edit = (changed: string) => {
    drafts.set(runId, changed);
    setText(changed);
  };
  const ready = text.trim() !== "" && !send.isPending;
  const submit = () => ready && send.mutate(text, { onSuccess: () => edit("") });
  return (
    <Form className="composer" onSubmit={submit}>
      <textarea
        className="input"
        aria-label="Message to the agent"
        placeholder="Message the agent"
        rows={1}
        value={text}
        readOnly={send.isPending}
        onChange={({ target }) => edit(target.value)}
        onKeyDown={sendOnEnter(submit)}
      />
      <IconButton
        type="submit"
        label="Send message"
        variant="primary"
        icon={SendHorizontal}
        disabled={!ready}
      />
    </Form>
  );
}
