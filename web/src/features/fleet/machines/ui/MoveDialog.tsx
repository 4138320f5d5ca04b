import { toast } from "sonner";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { useMachines } from "../model/api";

interface MoveDialogProps {
  task: { id: string; machine: string | null };
  onClose: () => void;
}

export function MoveDialog({ task, onClose }: MoveDialogProps) {
  const move = useAction("post", "/api/tasks/{task_id}/move", {
    path: { task_id: task.id },
    inline: true,
  });
  const others = (useMachines().data ?? []).filter(({ name, is_self }) =>
    task.machine ? name !== task.machine : !is_self,
  );

  function submit({ text }: Submission) {
    move.mutate(
      { machine: text("machine") },
      {
        onSuccess: (_task, { machine }) => {
          toast(`It goes to ${machine} once its agent has paused.`);
          onClose();
        },
      },
    );
  }

  return (
    <FormDialog
      draft={null}
      title="Move to another machine"
      description="Its agent writes a checkpoint and stops. A new one goes on there from the same files, without this conversation."
      onClose={onClose}
      verb="Move"
      request={move}
      onSubmit={submit}
    >
      <SelectField label="Machine" name="machine" required>
        {others.map(({ name, is_self, state }) => (
          <option key={name} value={name} disabled={state !== "online"}>
            {name}
            {is_self ? " (this one)" : state !== "online" && ` (${state})`}
          </option>
        ))}
      </SelectField>
    </FormDialog>
  );
}
