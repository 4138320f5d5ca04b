import { useAgent } from "@/features/runs/runs/model/models";
import { Checkbox } from "@/shared/ui/fields";
import type { TaskDetail } from "../model/api";

/** Not for a plain command, which nothing can hold back. */
export function PlanField({ agent, task }: { agent?: string | null; task?: TaskDetail }) {
  if (useAgent(agent)?.kind === "command") return null;
  return (
    <Checkbox
      name="plan_first"
      defaultChecked={task?.plan_first ?? false}
      label="Plan first"
      hint="No code is written until you approve its plan in the inbox."
    />
  );
}
