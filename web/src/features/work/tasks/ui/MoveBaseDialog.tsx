import { FormDialog } from "@/shared/ui/Dialog";
import { useUpdateTask, type TaskDetail } from "../model/api";
import { readPlacement } from "../model/placement";
import { BaseFields } from "./BaseFields";

export function MoveBaseDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const update = useUpdateTask(task.id, true);
  return (
    <FormDialog
      draft={null}
      title="Move to another base"
      description="Only its own work moves. A snapshot is taken first."
      verb="Move"
      request={update}
      onClose={onClose}
      onSubmit={(fields) => update.mutate(readPlacement(fields), { onSuccess: onClose })}
    >
      <BaseFields projectId={task.project_id} task={task} />
    </FormDialog>
  );
}
