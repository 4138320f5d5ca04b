import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField } from "@/shared/ui/fields";
import { Facts } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import type { Task } from "../model/api";
import { FIELD_LABELS, FLOWS, useConversion, useFlowShape, type Flow } from "../model/flows";
import { FlowOptions } from "./FlowOptions";

const labelled = (payload: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(payload).map(([name, text]) => [FIELD_LABELS[name] ?? name, text]),
  );

export function FlowDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const [flow, setFlow] = useState(task.flow);
  const change = useAction("post", "/api/tasks/{task_id}/flow", {
    path: { task_id: task.id },
    inline: true,
  });
  const conversion = useConversion(task.id, flow);
  const phases = useFlowShape(flow)?.phases.join(", ");
  const twin = task.flow === "help" ? "feature" : "help";
  return (
    <FormDialog
      title="Change flow"
      description="Its text moves to the new flow’s fields. Its activity keeps the old text."
      onClose={onClose}
      verb="Change flow"
      request={change}
      disabled={flow === task.flow || !conversion.data}
      draft={null}
      onSubmit={() => change.mutate({ flow }, { onSuccess: onClose })}
    >
      <SelectField
        label="Flow"
        value={flow}
        onChange={({ target }) => setFlow(target.value as Flow)}
        hint={FLOWS[flow].use}
      >
        {task.started_at ? (
          ([task.flow, twin] as const).map((each) => (
            <option key={each} value={each}>
              {FLOWS[each].label}
            </option>
          ))
        ) : (
          <FlowOptions />
        )}
      </SelectField>
      <Loaded query={conversion}>
        {({ payload, priority, dropped }) => (
          <>
            <Facts facts={{ Phases: phases, ...labelled(payload), Priority: priority }} />
            {Object.entries(labelled(dropped)).map(([label, text]) => (
              <Notice key={label} tone="attention">
                “{label}” is dropped: {text}
              </Notice>
            ))}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
