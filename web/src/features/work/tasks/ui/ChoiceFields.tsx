import { useState } from "react";
import { MethodField } from "@/features/runs/methods/ui/MethodField";
import { useAgent } from "@/features/runs/runs/model/models";
import { ModelFields } from "@/features/runs/runs/ui/ModelFields";
import { useSettings } from "@/features/base/settings/model/api";
import { SelectField, TextArea } from "@/shared/ui/fields";
import { PermissionOptions } from "@/shared/ui/PermissionOptions";
import type { TaskDetail } from "../model/api";
import { writesCode, type Flow } from "../model/flows";

interface ChoiceFieldsProps {
  flow: Flow;
  /** Empty for the default agent. */
  agent?: string | null;
  task?: TaskDetail;
}

/** How a task is run. Each field can stay at its default. */
export function ChoiceFields({ flow, agent: name, task }: ChoiceFieldsProps) {
  const agent = useAgent(name);
  const settings = useSettings().data;
  const usual = (key: string) => settings?.find((each) => each.key === `tasks.${key}`)?.value;
  const scope = usual("verify_scope") as string | undefined;
  const isTasksAgent = !task?.agent || task.agent === agent?.name;
  return (
    <>
      <ModelFields key={name} agent={name} chosen={isTasksAgent ? task : undefined} />
      {agent?.kind !== "command" && (
        <>
          <div className="field-row">
            <MethodField
              agent={agent?.name}
              chosen={task?.method}
              usual={usual("method") as string | undefined}
            />
            {writesCode(flow) && (
              <SelectField
                label="Tests"
                name="verify_scope"
                defaultValue={task?.verify_scope ?? ""}
              >
                <option value="">{scope ? `Default (${scope})` : "Default"}</option>
                <option value="changed">What it changed</option>
                <option value="full">The full suite</option>
              </SelectField>
            )}
          </div>
          <SelectField
            label="Permissions"
            name="permission_mode"
            defaultValue={task?.permission_mode ?? ""}
          >
            <option value="">As the project says</option>
            <PermissionOptions />
          </SelectField>
          {flow === "goal" || task?.payload.done_when ? (
            <p className="faint">Goal mode is on, since this task says when it is done.</p>
          ) : (
            <GoalFields task={task} usual={usual("goal_mode") === true} />
          )}
        </>
      )}
    </>
  );
}

function GoalFields({ task, usual }: { task?: TaskDetail; usual: boolean }) {
  const stored = task?.goal_mode ?? (task?.goal_condition ? true : null);
  const [mode, setMode] = useState(stored === null ? "" : stored ? "on" : "off");
  return (
    <>
      <SelectField
        label="Goal mode"
        name="goal_mode"
        value={mode}
        onChange={({ target }) => setMode(target.value)}
        hint="Sends the agent back until its phases, its plan and the verify command are through."
      >
        <option value="">Default ({usual ? "on" : "off"})</option>
        <option value="on">On</option>
        <option value="off">Off</option>
      </SelectField>
      {(mode ? mode === "on" : usual) && (
        <TextArea
          label="What else must hold"
          name="goal_condition"
          rows={2}
          maxLength={4000}
          defaultValue={task?.goal_condition ?? ""}
          hint="Optional. A model judges it."
        />
      )}
    </>
  );
}
