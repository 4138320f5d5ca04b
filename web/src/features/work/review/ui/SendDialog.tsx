import type { Run } from "@/features/runs/runs/model/api";
import { hasProcess } from "@/features/runs/runs/model/status";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextArea } from "@/shared/ui/fields";

interface SendDialogProps {
  taskId: string;
  run: Run;
  count: number;
  onSent: () => void;
  onClose: () => void;
}

export function SendDialog({ taskId, run, count, onSent, onClose }: SendDialogProps) {
  const send = useAction("post", "/api/tasks/{task_id}/comments/send", {
    path: { task_id: taskId },
    inline: true,
  });
  const resume = !hasProcess(run);
  const wakes = hasProcess(run) ? "" : " Its run is not live, so this starts it again.";
  return (
    <FormDialog
      draft={`review note ${taskId}`}
      title={`Send ${plural(count, "comment")}`}
      description={`The agent gets one message, which quotes each line.${wakes}`}
      onClose={onClose}
      verb={resume ? "Resume and send" : "Send"}
      request={send}
      onSubmit={({ text }) => send.mutate({ note: text("note"), resume }, { onSuccess: onSent })}
    >
      <TextArea label="Anything else" hint="Optional." name="note" rows={3} maxLength={10_000} />
    </FormDialog>
  );
}
