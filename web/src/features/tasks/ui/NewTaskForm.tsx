import { useNavigate } from "@tanstack/react-router";
import { toast } from "sonner";
import { usePickedImages } from "@/features/images/model/usePickedImages";
import { ImagePicker } from "@/features/images/ui/ImagePicker";
import { useProject, useProjects } from "@/features/projects/model/api";
import { ProjectAlerts } from "@/features/projects/ui/ProjectAlerts";
import { AgentOptions } from "@/features/runs/ui/AgentOptions";
import { remembered, useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, type Submission } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useAddTask, type TaskDetail } from "../model/api";

const lastProject = remembered("last-project", String);

/** Needs at least one project. */
export function NewTaskForm({ onAdded }: { onAdded?: () => void }) {
  const projects = useProjects().data ?? [];
  const last = useStore(lastProject);
  const projectId = (projects.find(({ id }) => id === last) ?? projects[0])?.id ?? "";
  const { data: project } = useProject(projectId);
  const add = useAddTask();
  const images = usePickedImages();
  const navigate = useNavigate();

  async function submit({ text, checked }: Submission) {
    const start = checked("start");
    const task: TaskDetail = await add.mutateAsync({
      project: projectId,
      title: text("title"),
      body: text("body"),
      agent: text("agent") || null,
      land_when_done: checked("land"),
      start,
      images: images.files,
    });
    onAdded?.();
    if (start) await navigate({ to: "/tasks/$taskId", params: { taskId: task.id } });
    else toast("Added to the backlog.");
  }

  return (
    // The failure is shown below, from the mutation's own state.
    <Form {...images.receiver} onSubmit={(fields) => void submit(fields).catch(() => undefined)}>
      <TextField label="Title" name="title" maxLength={1000} autoComplete="off" required />
      <TextArea
        label="Details"
        name="body"
        rows={4}
        placeholder="What done looks like, and anything to leave alone"
      />
      <ImagePicker images={images} />
      <div className="field-row">
        <SelectField
          label="Project"
          value={projectId}
          onChange={({ target }) => lastProject.set(target.value)}
        >
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
        <SelectField label="Agent" name="agent">
          <option value="">{project?.agent ?? "The default"}</option>
          <AgentOptions />
        </SelectField>
      </div>
      <Checkbox
        name="land"
        label="Land it when it is done"
        hint={
          project?.verify ? (
            <>
              Only if <code>{project.verify}</code> passes.
            </>
          ) : (
            "This project has no verify command, so nothing would check the work first."
          )
        }
      />
      <ProjectAlerts id={projectId} />
      <ErrorNotice error={add.error} />
      <div className="form-actions reversed">
        <Button type="submit" name="start" variant="primary" busy={add.isPending}>
          Add and start
        </Button>
        <Button type="submit" busy={add.isPending}>
          Add to backlog
        </Button>
      </div>
    </Form>
  );
}
