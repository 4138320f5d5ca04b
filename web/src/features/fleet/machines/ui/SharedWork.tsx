import { toast } from "sonner";
import { useProjects } from "@/features/base/projects/model/api";
import { useAction } from "@/shared/api/hooks";
import { splitList } from "@/shared/lib/text";
import { Checkbox, TextField } from "@/shared/ui/fields";
import { Form, Submit, type Submission } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import type { Membership } from "../model/api";

export function SharedWork({ member }: { member: Membership }) {
  const change = useAction("patch", "/api/hub/terms", { inline: true });
  const projects = useProjects().data;
  if (!projects) return null;
  const { shares, work_for, labels } = member;

  function submit({ text, checked }: Submission) {
    change.mutate(
      {
        shares: projects?.map(({ id }) => id).filter((id) => checked(`share ${id}`)),
        work_for: splitList(text("work_for")),
        labels: splitList(text("labels")),
      },
      { onSuccess: () => toast("Saved.") },
    );
  }

  return (
    <Section title="Shared work">
      <div className="card padded">
        <Form
          draft="shared work"
          key={JSON.stringify([shares, work_for, labels])}
          onSubmit={submit}
        >
          <p className="prose">
            In a shared project, a task can pass between machines. Its snapshots, uncommitted files
            included, are pushed to the project’s origin, and it lands there.
          </p>
          {projects.map(({ id, name }) => (
            <Checkbox
              key={id}
              label={`Share ${name}`}
              name={`share ${id}`}
              defaultChecked={shares.includes(id)}
            />
          ))}
          <TextField
            mono
            label="Works for"
            name="work_for"
            hint="Machines whose tasks may run here unread, or * for all. Name only those that you would give a shell."
            defaultValue={work_for.join(" ")}
          />
          <TextField
            mono
            label="Labels"
            name="labels"
            hint="Such as gpu macos. Autopilot starts a task only where all of its labels are."
            defaultValue={labels.join(" ")}
          />
          <Submit verb="Save" request={change} />
        </Form>
      </div>
    </Section>
  );
}
