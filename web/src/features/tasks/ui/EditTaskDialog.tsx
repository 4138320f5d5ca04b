import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { useChangeTask, type Task, type TaskDetail } from "../model/api";

const PRIORITIES: Task["priority"][] = ["low", "medium", "high", "urgent"];

/** For a task that has not started: after that, its text is what its agent was told. */
export function EditTaskDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const change = useChangeTask(task.id);
  return (
    <Dialog title="Edit task" description="Its text is fixed once it starts." onClose={onClose}>
      <Form
        onSubmit={({ text }) =>
          change.mutate(
            {
              title: text("title"),
              body: text("body"),
              priority: text("priority") as Task["priority"],
            },
            { onSuccess: onClose },
          )
        }
      >
        <TextField label="Title" name="title" defaultValue={task.title} required />
        <TextArea label="Details" name="body" rows={6} defaultValue={task.body} />
        <SelectField label="Priority" name="priority" defaultValue={task.priority}>
          {PRIORITIES.map((priority) => (
            <option key={priority}>{priority}</option>
          ))}
        </SelectField>
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={change.isPending}>
            Save
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
