import { SendHorizontal } from "lucide-react";
import { useState } from "react";
import { sendOnEnter } from "@/shared/lib/shortcuts";
import { IconButton } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { useSendMessage } from "../model/api";
import "./messages.css";

export function Composer({ runId, machine }: { runId: string; machine?: string }) {
  const send = useSendMessage(runId, machine);
  const [text, setText] = useState("");
  const ready = text.trim() !== "" && !send.isPending;
  const submit = () => ready && send.mutate(text, { onSuccess: () => setText("") });
  return (
    <Form draft={`message ${runId}`} plainlyUnsent className="composer" onSubmit={submit}>
      <textarea
        className="input"
        aria-label="Message to the agent"
        placeholder="Message the agent"
        rows={1}
        value={text}
        readOnly={send.isPending}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={sendOnEnter}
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
