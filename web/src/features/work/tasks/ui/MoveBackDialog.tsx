import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import type { Task } from "../model/api";
import { earlierStages, type EarlierStage } from "../model/status";

export function MoveBackDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const move = useAction("post", "/api/tasks/{task_id}/stage", {
    path: { task_id: task.id },
    inline: true,
  });
  return (
    <FormDialog
      draft={null}
      title="Move back"
      description="The phases from that stage on are open again. Its files and dates stay. Then tell its agent what to redo."
      onClose={onClose}
      verb="Move back"
      request={move}
      onSubmit={({ text }) =>
        move.mutate({ stage: text("stage") as EarlierStage }, { onSuccess: onClose })
      }
    >
      <SelectField label="Stage" name="stage">
        {earlierStages(task).map((stage) => (
          <option key={stage}>{stage}</option>
        ))}
      </SelectField>
    </FormDialog>
  );
}
