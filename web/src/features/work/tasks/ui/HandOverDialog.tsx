import { AgentOptions } from "@/features/runs/runs/ui/AgentOptions";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Notice } from "@/shared/ui/status";
import { useHandOver, type Task } from "../model/api";

export function HandOverDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const handOver = useHandOver(task);
  return (
    <FormDialog
      draft={null}
      title="Hand over"
      description={`Another agent goes on from the checkpoint, the worktree and the phases. It does not see ${task.run?.agent}'s conversation.`}
      onClose={onClose}
      verb="Hand over"
      request={handOver}
      onSubmit={({ text }) => handOver.mutate(text("agent"), { onSuccess: onClose })}
    >
      <SelectField label="Agent" name="agent" required>
        <option value="">Choose one</option>
        <AgentOptions />
      </SelectField>
      {handOver.isPending && (
        <Notice tone="working">Waiting for a checkpoint. This can take two minutes.</Notice>
      )}
    </FormDialog>
  );
}
