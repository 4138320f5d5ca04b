import { useState } from "react";
import { useProject } from "@/features/base/projects/model/api";
import { AgentOptions } from "@/features/runs/runs/ui/AgentOptions";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import type { TaskDetail } from "../model/api";
import { readChoices } from "../model/flows";
import { readPlacement } from "../model/placement";
import { BaseFields } from "./BaseFields";
import { ChoiceFields } from "./ChoiceFields";
import { PlanField } from "./PlanField";

export function StartDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const start = useAction("post", "/api/tasks/{task_id}/start", {
    path: { task_id: task.id },
    inline: true,
  });
  const project = useProject(task.project_id).data;
  const [agent, setAgent] = useState("");
  const usual = task.agent ?? project?.agent;
  return (
    <FormDialog
      draft={`start ${task.id}`}
      title="Start"
      description="These choices are fixed once it starts."
      onClose={onClose}
      verb="Start"
      request={start}
      onSubmit={(fields) =>
        start.mutate(
          { agent: agent || null, ...readChoices(fields), ...readPlacement(fields) },
          { onSuccess: onClose },
        )
      }
    >
      <SelectField label="Agent" value={agent} onChange={({ target }) => setAgent(target.value)}>
        <option value="">{usual ?? "The default"}</option>
        <AgentOptions />
      </SelectField>
      {!task.branch && <BaseFields projectId={task.project_id} task={task} />}
      <ChoiceFields flow={task.flow} agent={agent || usual} task={task} />
      <PlanField agent={agent || usual} task={task} />
    </FormDialog>
  );
}
