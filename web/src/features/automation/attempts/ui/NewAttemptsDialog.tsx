import { Plus, X } from "lucide-react";
import { useState } from "react";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import type { Task } from "@/features/work/tasks/model/api";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Button, IconButton } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox } from "@/shared/ui/fields";

export function NewAttemptsDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const start = useAction("post", "/api/tasks/{task_id}/attempts", {
    path: { task_id: task.id },
    inline: true,
  });
  const [rows, setRows] = useState(task.attempts ? [1] : [1, 2]);
  return (
    <FormDialog
      draft={null}
      title="Attempts"
      description="Each gets a worktree of its own, and costs as much as a run."
      onClose={onClose}
      verb={`Start ${plural(rows.length, "attempt")}`}
      request={start}
      onSubmit={({ text, checked }) =>
        start.mutate(
          { attempts: rows.map((row) => readChoice(text, `${row}`)), land: checked("land") },
          { onSuccess: onClose },
        )
      }
    >
      {rows.map((row, index) => (
        <fieldset key={row} className="attempt-choice" aria-label={`Attempt ${index + 1}`}>
          <AgentChoice prefix={`${row}`} usual="The default" />
          <IconButton
            label="Remove this attempt"
            icon={X}
            disabled={rows.length === 1}
            onClick={() => setRows(rows.filter((each) => each !== row))}
          />
        </fieldset>
      ))}
      <div>
        <Button icon={Plus} onClick={() => setRows([...rows, Math.max(...rows) + 1])}>
          One more
        </Button>
      </div>
      <Checkbox name="land" label="Land the best by itself, if it passes the tests" />
    </FormDialog>
  );
}
