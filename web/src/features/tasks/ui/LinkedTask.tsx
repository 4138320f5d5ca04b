import { Link } from "@tanstack/react-router";
import { SelectField } from "@/shared/ui/fields";
import { Badge } from "@/shared/ui/status";
import { PROGRESS_LOOKS, type Progress } from "../model/progress";

export function ProgressBadge({ task }: { task: Progress }) {
  const { label, tone } = PROGRESS_LOOKS[task.state];
  const isUnderWay = ["working", "waiting", "stopped"].includes(task.state);
  const phases = isUnderWay ? ` ${task.phases_done}/${task.phases}` : "";
  return <Badge label={`Task: ${label}${phases}`} tone={tone} />;
}

export function LinkedTask({ task }: { task: Progress }) {
  return (
    <span className="cluster grow">
      <ProgressBadge task={task} />
      {task.state !== "deleted" && (
        <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="link">
          Open the task
        </Link>
      )}
    </span>
  );
}

export function PriorityField() {
  return (
    <SelectField label="Priority" name="priority" defaultValue="medium">
      <option value="low">Low</option>
      <option value="medium">Medium</option>
      <option value="high">High</option>
      <option value="urgent">Urgent</option>
    </SelectField>
  );
}
