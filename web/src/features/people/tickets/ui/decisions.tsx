import { useId, useState } from "react";
import { PriorityField } from "@/features/work/tasks/ui/PriorityField";
import type { Schemas } from "@/shared/api/client";
import { Button } from "@/shared/ui/Button";
import { Dialog, FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { useTicketActions, useTickets, type TicketDetail } from "../model/api";

interface DecisionProps {
  ticket: TicketDetail;
  onClose: () => void;
}

const taskNote = ({ state }: TicketDetail) =>
  state === "accepted" ? " Its task is cancelled." : "";

export function AcceptDialog({ ticket, onClose }: DecisionProps) {
  const { accept } = useTicketActions(ticket.id);
  const [version] = useState(ticket.version); // the page beneath follows an issue's edits
  return (
    <Dialog
      title={`Accept ${ticket.name}`}
      description="Its text and files go to an agent, marked as a stranger’s. Nothing runs until you approve the task."
      onClose={onClose}
    >
      <Form
        draft={`accept ticket ${ticket.id}`}
        onSubmit={({ text, checked }) =>
          accept.mutate(
            {
              flow: text("flow") as Schemas["TicketKind"],
              priority: text("priority") as Schemas["TicketAcceptance"]["priority"],
              title: text("title").trim() || null,
              notes: text("notes"),
              version,
              start: checked("start"),
            },
            { onSuccess: onClose },
          )
        }
      >
        <TextField
          label="Title of the task"
          name="title"
          placeholder={`Resolve ${ticket.issue ? `GitHub issue #${ticket.issue}` : `ticket ${ticket.name}`}`}
          hint="In your own words: the agent takes this and the notes as yours."
          maxLength={1000}
        />
        <TextArea label="Notes for the agent" name="notes" rows={3} maxLength={4000} />
        <div className="field-row">
          <SelectField label="Flow" name="flow" defaultValue={ticket.kind}>
            <option value="bug">Bug</option>
            <option value="help">Help</option>
          </SelectField>
          <PriorityField />
        </div>
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={accept.isPending}>
            Add to the backlog
          </Button>
          <Button type="submit" name="start" busy={accept.isPending}>
            Approve and start
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function ReplyDialog(props: DecisionProps & { action: "reject" | "reply" }) {
  const { ticket, action, onClose } = props;
  const send = useTicketActions(ticket.id)[action];
  const seen = ticket.issue
    ? "Nothing changes on GitHub."
    : "The sender sees this on their status page.";
  const rejects = action === "reject";
  return (
    <FormDialog
      title={`${rejects ? "Reject" : "Reply to"} ${ticket.name}`}
      description={seen + (rejects ? taskNote(ticket) : "")}
      onClose={onClose}
      verb={rejects ? "Reject ticket" : "Save"}
      request={send}
      variant={rejects ? "danger" : "primary"}
      draft={`${action} ticket ${ticket.id}`}
      onSubmit={({ text }) => send.mutate({ reply: text("reply") }, { onSuccess: onClose })}
    >
      <TextArea
        label={rejects ? "Reason" : "Reply"}
        name="reply"
        rows={4}
        maxLength={2000}
        defaultValue={ticket.reply}
      />
    </FormDialog>
  );
}

export function DuplicateDialog({ ticket, onClose }: DecisionProps) {
  const { duplicate } = useTicketActions(ticket.id);
  const recent = useTickets({ project: ticket.project_id, state: "all" }).data?.items ?? [];
  const list = useId();
  return (
    <FormDialog
      draft={`duplicate ticket ${ticket.id}`}
      title={`${ticket.name} is a duplicate`}
      description={`Its sender sees the other ticket’s progress, and none of its text.${taskNote(ticket)}`}
      onClose={onClose}
      verb="Mark as duplicate"
      request={duplicate}
      onSubmit={({ text }) => duplicate.mutate({ of: text("of") }, { onSuccess: onClose })}
    >
      <TextField
        mono
        label="Of the ticket"
        name="of"
        list={list}
        hint={`Its name, such as ${ticket.project_id}-1.`}
        defaultValue={ticket.similar[0]?.name}
        required
      />
      <datalist id={list}>
        {recent
          .filter(({ id }) => id !== ticket.id)
          .map(({ name, title }) => (
            <option key={name} value={name} label={title} />
          ))}
      </datalist>
    </FormDialog>
  );
}
