import { useNavigate } from "@tanstack/react-router";
import { useProjects } from "@/features/projects/model/api";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useOpenTerminal } from "../model/api";
import { AgentOptions } from "./AgentOptions";

export function NewTerminalDialog({ onClose }: { onClose: () => void }) {
  const projects = useProjects().data ?? [];
  const open = useOpenTerminal();
  const navigate = useNavigate();
  return (
    <Dialog
      title="New terminal"
      description="It opens in your own checkout, with no task, worktree or snapshots."
      onClose={onClose}
    >
      <Form
        onSubmit={({ text }) =>
          open.mutate(
            {
              project: text("project"),
              kind: text("agent") ? "agent" : "shell",
              agent: text("agent") || null,
            },
            {
              onSuccess: (run) => {
                onClose();
                void navigate({ to: "/runs/$runId", params: { runId: run.id } });
              },
            },
          )
        }
      >
        <div className="field-row">
          <SelectField label="Project" name="project" required>
            {projects.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
          <SelectField label="Program" name="agent">
            <option value="">A shell</option>
            <AgentOptions />
          </SelectField>
        </div>
        <ErrorNotice error={open.error} />
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={open.isPending}>
            Open
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
