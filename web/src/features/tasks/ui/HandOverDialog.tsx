import { AgentOptions } from "@/features/runs/ui/AgentOptions";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice, Notice } from "@/shared/ui/status";
import { useHandOver, type Task } from "../model/api";

export function HandOverDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const handOver = useHandOver(task);
  return (
    <Dialog
      title="Hand over"
      description={`Another agent goes on from the checkpoint, the worktree and the phases. It does not see ${task.run?.agent}'s conversation.`}
      onClose={onClose}
    >
      <Form onSubmit={({ text }) => handOver.mutate(text("agent"), { onSuccess: onClose })}>
        <SelectField label="Agent" name="agent" required>
          <option value="">Choose one</option>
          <AgentOptions />
        </SelectField>
        {handOver.isPending && (
          <Notice tone="working">Waiting for a checkpoint. This can take two minutes.</Notice>
        )}
        <ErrorNotice error={handOver.error} />
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={handOver.isPending}>
            Hand over
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
