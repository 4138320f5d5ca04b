import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { readModel } from "../model/models";
import { AgentOptions } from "./AgentOptions";
import { ModelFields } from "./ModelFields";

export function NewTerminalDialog({ onClose }: { onClose: () => void }) {
  const open = useAction("post", "/api/runs", { inline: true });
  const [agent, setAgent] = useState("");
  const navigate = useNavigate();
  return (
    <FormDialog
      draft="new terminal"
      title="New terminal"
      description="It opens in your own checkout, with no task, worktree or snapshots."
      onClose={onClose}
      verb="Open"
      request={open}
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
          <ProjectOptions />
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
    </FormDialog>
  );
}
