import { Link } from "@tanstack/react-router";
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
      <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="link">
        Open the task
      </Link>
    </span>
  );
}
