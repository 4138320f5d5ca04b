import { Bot, Trash2, Unlink } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useProjects } from "@/features/base/projects/model/api";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { LinkedTask } from "@/features/work/tasks/ui/LinkedTask";
import { PriorityField } from "@/features/work/tasks/ui/PriorityField";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Dialog, FormDialog } from "@/shared/ui/Dialog";
import { Options, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit, type Submission } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useCard, useCardActions, type CardDetail } from "../model/api";
import { COLUMNS, type Column } from "../model/moves";
import { MemberOptions } from "./CardFacts";

export type Fields = Partial<Schemas["NewCard"]>;
type Escalation = Schemas["CardEscalation"];

const DAY = { type: "date", min: "1900-01-01", max: "2999-12-31" };

const read = ({ text }: Submission): Schemas["NewCard"] => ({
  title: text("title"),
  body: text("body"),
  column: text("column") as Column,
  project: text("project") || null,
  assignee: text("assignee") || null,
  start_date: text("start_date") || null,
  due_date: text("due_date") || null,
});

export function NewCardDialog({ preset, onClose }: { preset: Fields; onClose: () => void }) {
  const add = useAction("post", "/api/cards", { inline: true });
  return (
    <FormDialog
      draft="new card"
      title="New card"
      description="Work for a person. A title is enough."
      onClose={onClose}
      verb="Add"
      request={add}
      onSubmit={(fields) => add.mutate(read(fields), { onSuccess: onClose })}
    >
      <CardFields card={preset} />
    </FormDialog>
  );
}

export function CardDialog({ id, onClose }: { id: string; onClose: () => void }) {
  return (
    <Dialog title="Card" description={<code>{id}</code>} onClose={onClose}>
      <Loaded query={useCard(id)}>{(card) => <Editor card={card} onClose={onClose} />}</Loaded>
    </Dialog>
  );
}

function Editor({ card, onClose }: { card: CardDetail; onClose: () => void }) {
  const { save, unlink, remove } = useCardActions(card.id);
  const [confirmation, confirm] = useConfirm();
  const [escalating, setEscalating] = useState(false);
  const [opened, setOpened] = useState<Fields>({ ...card, project: card.project_id });
  const hasTask = !!card.task && card.task.state !== "deleted";

  /** Only what was changed here is sent, so that a colleague's edit of another field holds. */
  function submit(fields: Submission) {
    const typed = read(fields);
    const changed = Object.entries(typed).filter(
      ([name, value]) =>
        value !== opened[name as keyof Fields] && !(name === "project" && card.task),
    );
    const escalate = () => {
      setOpened(typed);
      setEscalating(true);
    };
    const next = fields.checked("escalate") ? escalate : onClose;
    if (changed.length === 0) next();
    else save.mutate(Object.fromEntries(changed), { onSuccess: next });
  }

  if (escalating) return <Escalate card={card} project={opened.project} onDone={onClose} />;
  return (
    <Form draft={`card ${card.id}`} onSubmit={submit}>
      <CardFields card={opened} linked={!!card.task}>
        {card.task && (
          <div className="cluster">
            <LinkedTask task={card.task} />
            <Button icon={Unlink} busy={unlink.isPending} onClick={() => unlink.mutate()}>
              Unlink
            </Button>
          </div>
        )}
      </CardFields>
      <ErrorNotice error={save.error} />
      <div className="form-actions reversed">
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
        {!hasTask && (
          <Button type="submit" name="escalate" icon={Bot}>
            Make a task
          </Button>
        )}
        <Button
          variant="danger"
          icon={Trash2}
          onClick={() =>
            confirm({
              title: "Delete this card?",
              impact: hasTask
                ? "It is deleted for everyone. Its task stays."
                : "It is deleted for everyone.",
              verb: "Delete card",
              act: () => remove.mutate(undefined, { onSuccess: onClose }),
            })
          }
        >
          Delete
        </Button>
      </div>
      {confirmation}
    </Form>
  );
}

function CardFields(props: { card: Fields; linked?: boolean; children?: ReactNode }) {
  const { card, linked, children } = props;
  const wasRemoved = useProjects().data?.every(({ id }) => id !== card.project) && card.project;
  return (
    <>
      <TextField label="Title" name="title" defaultValue={card.title} maxLength={1000} required />
      <TextArea label="Text" name="body" rows={4} defaultValue={card.body ?? ""} />
      <div className="field-row">
        <SelectField label="Column" name="column" defaultValue={card.column}>
          <Options of={COLUMNS} />
        </SelectField>
        <SelectField label="Assignee" name="assignee" defaultValue={card.assignee ?? ""}>
          <option value="">Nobody</option>
          <MemberOptions />
        </SelectField>
        <SelectField
          label="Project"
          name="project"
          defaultValue={card.project ?? ""}
          disabled={linked}
          hint={linked && "Unlink its task to change it."}
        >
          <option value="">No project</option>
          {wasRemoved && <option>{card.project}</option>}
          <ProjectOptions />
        </SelectField>
      </div>
      <div className="field-row">
        <TextField {...DAY} label="Start" name="start_date" defaultValue={card.start_date ?? ""} />
        <TextField {...DAY} label="Due" name="due_date" defaultValue={card.due_date ?? ""} />
      </div>
      {children}
    </>
  );
}

function Escalate(props: { card: CardDetail; project?: string | null; onDone: () => void }) {
  const { escalate } = useCardActions(props.card.id);
  return (
    <Form
      draft={null}
      onSubmit={({ text }) =>
        escalate.mutate(
          {
            flow: text("flow") as Escalation["flow"],
            priority: text("priority") as Escalation["priority"],
            project: text("project") || null,
          },
          { onSuccess: props.onDone },
        )
      }
    >
      <p>A task in the backlog gets this card’s title and text, and the card shows its progress.</p>
      <div className="field-row">
        <SelectField label="Flow" name="flow" autoFocus>
          <option value="feature">Feature</option>
          <option value="bug">Bug</option>
          <option value="audit">Audit</option>
        </SelectField>
        <PriorityField />
      </div>
      {!(props.card.project_id ?? props.project) && (
        <SelectField label="Project" name="project" hint="A task needs one. The card moves there.">
          <ProjectOptions />
        </SelectField>
      )}
      <Submit verb="Make the task" request={escalate} />
    </Form>
  );
}
