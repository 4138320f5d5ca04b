import { useState } from "react";
import { toast } from "sonner";
import { FormDialog } from "@/shared/ui/Dialog";
import { Options, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit, type Submission } from "@/shared/ui/Form";
import { OVERVIEW, useSendMail, type Crew, type Mail } from "../model/api";
import { PRIORITIES } from "../model/words";
import { SpecialistOptions } from "./Name";

const readMail = ({ text }: Submission) => ({
  to: text("to"),
  priority: text("priority") as Mail["priority"],
  body: text("body"),
});

function Envelope({ crew, to }: { crew: Crew; to: string }) {
  return (
    <div className="field-row wordy">
      <SelectField label="To" name="to" defaultValue={to}>
        <SpecialistOptions of={crew.specialists} />
      </SelectField>
      <SelectField label="Priority" name="priority">
        <Options of={PRIORITIES} />
      </SelectField>
    </div>
  );
}

interface MailDialogProps {
  crew: Crew;
  to?: string;
  subject?: string;
  onClose: () => void;
}

export function MailDialog({ crew, to = OVERVIEW, subject, onClose }: MailDialogProps) {
  const send = useSendMail(crew.id);
  const onSuccess = ({ recipient }: Mail) => {
    toast(`Sent to ${recipient}`);
    onClose();
  };
  return (
    <FormDialog
      draft={`mail ${crew.id} ${to} ${subject}`}
      title="New mail"
      description="Normal or urgent mail starts a specialist that has no process."
      verb="Send"
      request={send}
      onClose={onClose}
      onSubmit={(fields) =>
        send.mutate({ ...readMail(fields), subject: fields.text("subject") }, { onSuccess })
      }
    >
      <Envelope crew={crew} to={to} />
      <TextField label="Subject" name="subject" required maxLength={200} defaultValue={subject} />
      <TextArea label="Body" name="body" rows={6} />
    </FormDialog>
  );
}

/** To the specialist who wrote last, or else was last written to. */
export function Reply({ crew, thread }: { crew: Crew; thread: Mail[] }) {
  const send = useSendMail(crew.id);
  const [sent, setSent] = useState<string>();
  const last = thread.at(-1)!;
  const to = [last.sender, last.recipient].find((address) => address.endsWith("-")) ?? OVERVIEW;
  const subject = `Re: ${thread[0]!.subject}`.slice(0, 200);
  return (
    <Form
      draft={`reply ${thread[0]!.id}`}
      key={sent}
      aria-label="Reply"
      onSubmit={(fields) =>
        send.mutate(
          { ...readMail(fields), subject, reply_to: last.id },
          { onSuccess: ({ id }) => setSent(id) },
        )
      }
    >
      <TextArea label="Your reply" name="body" rows={3} required />
      <Envelope crew={crew} to={to} />
      <Submit verb="Reply" request={send} />
    </Form>
  );
}
