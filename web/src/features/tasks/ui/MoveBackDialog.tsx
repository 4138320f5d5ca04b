import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import type { Task } from "../model/api";
import { useMoveBack } from "../model/flows";
import { earlierStages, type EarlierStage } from "../model/status";

export function MoveBackDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const move = useMoveBack(task.id);
  return (
    <Dialog
      title="Move back"
      description="The phases from that stage on are open again. Its files and dates stay. Then tell its agent what to redo."
      onClose={onClose}
    >
      <Form
        onSubmit={({ text }) => move.mutate(text("stage") as EarlierStage, { onSuccess: onClose })}
      >
        <SelectField label="Stage" name="stage">
          {earlierStages(task).map((stage) => (
            <option key={stage}>{stage}</option>
          ))}
        </SelectField>
        <ErrorNotice error={move.error} />
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={move.isPending}>
            Move back
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
