import { GitMerge, Play } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { useTaskAction, type Task } from "../model/api";
import { nextStep } from "../model/status";

export function NextStepButton(props: { task: Task; primary?: boolean; onLand?: () => void }) {
  const act = useTaskAction(props.task.id);
  const step = nextStep(props.task);
  if (!step) return null;
  return (
    <Button
      variant={props.primary ? "primary" : undefined}
      icon={step.action === "land" ? GitMerge : Play}
      busy={act.isPending}
      onClick={() => {
        act.mutate(step.action);
        if (step.action === "land") props.onLand?.();
      }}
    >
      {step.label}
    </Button>
  );
}
