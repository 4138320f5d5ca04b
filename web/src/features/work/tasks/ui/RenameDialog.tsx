import { FormDialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { useChangeTask, type TaskDetail } from "../model/api";

export function RenameDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const change = useChangeTask(task.id);
  return (
    <FormDialog
      draft={`rename ${task.id}`}
      title="Rename"
      description="Its branch, and what its agent was asked, stay as they are."
      verb="Rename"
      request={change}
      onClose={onClose}
      onSubmit={({ text }) => change.mutate({ title: text("title") }, { onSuccess: onClose })}
    >
      <TextField label="Title" name="title" maxLength={1000} defaultValue={task.title} required />
    </FormDialog>
  );
}
