import { useState } from "react";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { Dialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { useDeskActions, type Desk } from "../model/api";

export function DeskDialog(props: { desks: Desk[]; project?: string; onClose: () => void }) {
  const [project, setProject] = useState(props.project);
  const desk = props.desks.find(({ project_id }) => project_id === project) ?? props.desks[0]!;
  return (
    <Dialog
      title="Sources"
      description="Where a project takes tickets from."
      onClose={props.onClose}
    >
      <SelectField
        label="Project"
        value={desk.project_id}
        onChange={({ target }) => setProject(target.value)}
      >
        <ProjectOptions />
      </SelectField>
      <DeskForm key={desk.project_id} desk={desk} onSaved={props.onClose} />
    </Dialog>
  );
}

function DeskForm({ desk, onSaved }: { desk: Desk; onSaved: () => void }) {
  const { save } = useDeskActions(desk.project_id);
  return (
    <Form
      draft={`help desk ${desk.project_id}`}
      onSubmit={({ text, checked }) =>
        save.mutate(
          {
            help_center: checked("help_center"),
            welcome: text("welcome"),
            github_issues: checked("github_issues"),
            label: text("label").trim(),
            on_landing: text("on_landing") as Desk["on_landing"],
            autopilot: checked("autopilot"),
          },
          { onSuccess: onSaved },
        )
      }
    >
      <Checkbox
        label="A public help center"
        name="help_center"
        hint="Anyone who can reach the public origin can send a ticket."
        defaultChecked={desk.help_center}
      />
      <TextArea
        label="Text above its form"
        name="welcome"
        rows={2}
        maxLength={2000}
        defaultValue={desk.welcome}
      />
      <Checkbox
        label="GitHub issues"
        name="github_issues"
        hint="The open issues of the project’s origin. This needs the login under Settings > Integrations."
        defaultChecked={desk.github_issues}
      />
      <div className="field-row wordy">
        <TextField label="Only with the label" name="label" defaultValue={desk.label} />
        <SelectField label="When a fix lands" name="on_landing" defaultValue={desk.on_landing}>
          <option value="nothing">Leave the issue alone</option>
          <option value="comment">Comment</option>
          <option value="close">Comment and close</option>
        </SelectField>
      </div>
      <Checkbox
        label="Autopilot takes new tickets"
        name="autopilot"
        hint="New tickets join its queue as tasks. Each still waits for your approval."
        defaultChecked={desk.autopilot}
      />
      <Submit verb="Save" request={save} />
    </Form>
  );
}
