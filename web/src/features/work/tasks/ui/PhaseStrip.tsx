import { Check } from "lucide-react";
import { useTask, type Task } from "../model/api";
import "./tasks.css";

function landingStep({ outcome }: Task): string {
  if (outcome === "no_changes" || outcome === "done_elsewhere") return "skipped";
  return outcome === "landed" ? "done" : "pending";
}

/** A task's way from its start, through its flow's phases, to the target branch. */
export function PhaseStrip({ task }: { task: Task }) {
  const steps = [
    { name: "Start", state: task.started_at ? "done" : "pending" },
    ...task.phases,
    { name: "Land", state: landingStep(task) },
  ];
  const current = steps.findIndex(({ state }) => state === "pending");
  return (
    <ol className="phases" aria-label="Phases">
      {steps.map(({ name, state }, index) => (
        <li
          key={index}
          title={`${name}: ${state}`}
          data-state={state}
          aria-current={index === current ? "step" : undefined}
        >
          <i>{state === "done" && <Check />}</i>
          {name}
          <span className="visually-hidden">, {state}</span>
        </li>
      ))}
    </ol>
  );
}

/** The strip in a few words, for where there is no room for it. */
export function CurrentPhase({ taskId }: { taskId: string }) {
  const phases = useTask(taskId).data?.phases ?? [];
  const index = phases.findIndex(({ state }) => state === "pending");
  if (phases.length < 2 || index < 0) return null;
  return (
    <span className="current-phase faint">
      {phases[index]?.name} {index + 1}/{phases.length}
    </span>
  );
}
