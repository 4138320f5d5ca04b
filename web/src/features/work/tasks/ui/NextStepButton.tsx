import { GitMerge, Play } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { useTaskAction, type Task } from "../model/api";
import { isHeld, nextStep } from "../model/status";
import { useUnverified } from "./useUnverified";

export function NextStepButton(props: { task: Task; primary?: boolean; onLand?: () => void }) {
  const act = useTaskAction(props.task.id);
  const { question, checking, guard } = useUnverified();
  const step = nextStep(props.task);
  if (!step) return null;
  function land() {
    act.mutate("land");
    props.onLand?.();
  }
  return (
    <>
      <Button
        variant={props.primary && !isHeld(props.task) ? "primary" : undefined}
        icon={step.action === "land" ? GitMerge : Play}
        busy={act.isPending || checking}
        onClick={() => (step.action === "land" ? guard([props.task], land) : act.mutate("start"))}
      >
        {step.label}
      </Button>
      {question}
    </>
  );
}
