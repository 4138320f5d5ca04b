import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useProjects } from "@/features/projects/model/api";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useOpenTerminal } from "../model/api";
import { readModel } from "../model/models";
import { AgentOptions } from "./AgentOptions";
import { ModelFields } from "./ModelFields";

export function NewTerminalDialog({ onClose }: { onClose: () => void }) {
  const projects = useProjects().data ?? [];
  const open = useOpenTerminal();
  const [agent, setAgent] = useState("");
  const navigate = useNavigate();
  return (
    <Dialog
      title="New terminal"
      description="It opens in your own checkout, with no task, worktree or snapshots."
      onClose={onClose}
    >
      <Form
        onSubmit={(fields) =>
          open.mutate(
            {
              project: fields.text("project"),
              kind: agent ? "agent" : "shell",
              agent: agent || null,
              ...readModel(fields),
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
          <SelectField
            label="Program"
            value={agent}
            onChange={({ target }) => setAgent(target.value)}
          >
            <option value="">A shell</option>
            <AgentOptions />
          </SelectField>
        </div>
        {agent && <ModelFields key={agent} agent={agent} />}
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
