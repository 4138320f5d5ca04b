import { Check } from "lucide-react";
import type { Task } from "../model/api";
import "./tasks.css";

/** A task's way from its start, through its flow's phases, to the target branch. */
export function PhaseStrip({ task }: { task: Task }) {
  const steps = [
    { name: "Start", state: task.started_at ? "done" : "pending" },
    ...task.phases,
    { name: "Land", state: task.landing?.state === "landed" ? "done" : "pending" },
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
