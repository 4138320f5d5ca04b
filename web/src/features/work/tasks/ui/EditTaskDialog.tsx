import { useMachines } from "@/features/fleet/machines/model/api";
import { useProject } from "@/features/base/projects/model/api";
import { splitList } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextArea, TextField } from "@/shared/ui/fields";
import { Form, type Submission } from "@/shared/ui/Form";
import { useChangeTask, type Task, type TaskDetail } from "../model/api";
import { readChoices, readPayload, useFlowShape } from "../model/flows";
import { readPlacement } from "../model/placement";
import { BaseFields } from "./BaseFields";
import { ChoiceFields } from "./ChoiceFields";
import { MoreOptions } from "./MoreOptions";
import { PayloadFields } from "./PayloadFields";
import { PlanField } from "./PlanField";
import { PriorityField } from "./PriorityField";

/** For a task that has not started: after that, its text is what its agent was told. */
export function EditTaskDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const change = useChangeTask(task.id);
  const project = useProject(task.project_id).data;
  const shape = useFlowShape(task.flow);
  const hasMachines = !!useMachines().data?.length;

  function submit(fields: Submission) {
    const { text, checked } = fields;
    const priority = text("priority") as Task["priority"];
    change.mutate(
      {
        title: text("title"),
        body: text("body"),
        // A field that was never shown is left as it is.
        ...(shape && { payload: readPayload(fields) }),
        ...(checked("model") && readChoices(fields)),
        ...readPlacement(fields),
        ...(priority !== task.priority && { priority }),
        ...(checked("labels") && { labels: splitList(text("labels")) }),
      },
      { onSuccess: onClose },
    );
  }

  return (
    <Dialog title="Edit task" description="Its text is fixed once it starts." onClose={onClose}>
      <Form draft={`task ${task.id}`} onSubmit={submit}>
        <TextField label="Title" name="title" defaultValue={task.title} required />
        <TextArea label="Details" name="body" rows={6} defaultValue={task.body} />
        <PayloadFields names={shape?.fields ?? []} payload={task.payload} />
        <PriorityField chosen={task.priority} />
        {hasMachines && (
          <TextField
            mono
            label="Labels"
            name="labels"
            hint="Autopilot starts it only on a machine that has all of these."
            defaultValue={task.labels.join(" ")}
          />
        )}
        <MoreOptions>
          {!task.branch && <BaseFields projectId={task.project_id} task={task} />}
          <ChoiceFields flow={task.flow} agent={task.agent ?? project?.agent} task={task} />
          <PlanField agent={task.agent ?? project?.agent} task={task} />
        </MoreOptions>
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={change.isPending}>
            Save
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
