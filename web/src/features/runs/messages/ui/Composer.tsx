import { ImagePlus, SendHorizontal, Square } from "lucide-react";
import { useState } from "react";
import { useInterrupt } from "@/features/runs/runs/model/api";
import { IMAGE_TYPES } from "@/features/work/images/model/api";
import { usePickedImages } from "@/features/work/images/model/usePickedImages";
import { Thumbnails } from "@/features/work/images/ui/ImagePicker";
import { Button, IconButton } from "@/shared/ui/Button";
import { FilePicker } from "@/shared/ui/FilePicker";
import { Form } from "@/shared/ui/Form";
import { Notice } from "@/shared/ui/status";
import { useSendMessage } from "../model/api";
import { MessageField } from "./MessageField";
import "./messages.css";

interface ComposerProps {
  runId: string;
  /** Another machine's run takes only text. */
  machine?: string;
  /** The agent is in a turn, which can be broken off. */
  canStop?: boolean;
}

export function Composer({ runId, machine, canStop }: ComposerProps) {
  const draft = `message ${runId}`;
  const send = useSendMessage(runId, machine);
  const interrupt = useInterrupt(runId);
  const images = usePickedImages(draft);
  const [text, setText] = useState("");
  const ready = (text.trim() !== "" || images.files.length > 0) && !send.isPending;

  function submit() {
    if (!ready) return;
    // Also if this box is gone by then, or its images would come back as a draft.
    send.mutateAsync({ text, images: images.files }).then(
      () => {
        setText("");
        images.clear();
      },
      () => undefined, // a toast tells why
    );
  }

  return (
    <Form
      draft={draft}
      plainlyUnsent
      className="composer"
      onSubmit={submit}
      {...(!machine && !send.isPending && images.receiver)}
    >
      {images.problem && <Notice tone="failed">{images.problem}</Notice>}
      {images.files.length > 0 && (
        <div className="cluster">
          <Thumbnails images={images} />
        </div>
      )}
      <div className="composer-line">
        {!machine && (
          <FilePicker
            multiple
            label="Add an image"
            icon={ImagePlus}
            accept={IMAGE_TYPES.join()}
            disabled={send.isPending}
            onPick={(...files) => images.add(files)}
          />
        )}
        <MessageField
          filesOf={machine ? undefined : runId}
          text={text}
          readOnly={send.isPending}
          onChange={setText}
        />
        {canStop && (
          <Button
            icon={Square}
            aria-label="Stop this turn"
            busy={interrupt.isPending}
            onClick={() => interrupt.mutate()}
          >
            <span className="wide-only">Stop</span>
          </Button>
        )}
        <IconButton
          type="submit"
          label="Send message"
          variant="primary"
          icon={SendHorizontal}
          disabled={!ready}
        />
      </div>
    </Form>
  );
}
