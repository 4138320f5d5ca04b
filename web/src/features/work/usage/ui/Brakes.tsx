import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { Section } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import { useBrakes } from "../model/api";

const KINDS = { budget: "Over budget", stall: "Stalled", loop: "Looping" };

export function Brakes() {
  const brakes = useBrakes().data ?? [];
  return (
    brakes.length > 0 && (
      <Section title="Paused" count={brakes.length}>
        <ul className="card rows">
          {brakes.map(({ run_id, task_id, title, kind, affordable, reason }) => (
            <li key={run_id} className="row">
              <div className="grow">
                <RunLink runId={run_id} taskId={task_id} className="row-link">
                  {title}
                </RunLink>
                <p className="faint prose">{reason}</p>
              </div>
              <Badge label={affordable ? "Waiting to resume" : KINDS[kind]} tone="attention" />
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}
