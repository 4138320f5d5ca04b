import { hasProcess } from "@/features/runs/runs/model/status";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { useMarkDone, type Task } from "../model/api";

export function MarkDoneDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const markDone = useMarkDone(task.id, { inline: true });
  const goesOn = task.run && hasProcess(task.run) ? " Its agent keeps running." : "";
  return (
    <FormDialog
      draft={`mark done ${task.id}`}
      title="Mark this task done?"
      description={`What is in its worktree is committed to its branch, ready to land.${goesOn}`}
      verb="Mark done"
      request={markDone}
      onSubmit={({ text }) =>
        markDone.mutate(text("reason").trim() || null, { onSuccess: onClose })
      }
      onClose={onClose}
    >
      <TextField label="Reason" name="reason" hint="Optional. It is kept with the task." />
    </FormDialog>
  );
}
