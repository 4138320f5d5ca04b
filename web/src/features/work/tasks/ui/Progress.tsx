import type { Schemas } from "@/shared/api/client";
import { Badge, type Look } from "@/shared/ui/status";
import type { TaskDetail } from "../model/api";
import { useGoal } from "../model/flows";
import "./tasks.css";

const GOAL_LOOKS: Record<Schemas["GoalState"], Look> = {
  open: { label: "Not met yet", tone: "quiet" },
  interrupted: { label: "Not met yet", tone: "quiet" },
  checking: { label: "Checking", tone: "working" },
  sent_back: { label: "Sent back", tone: "working" },
  asking: { label: "Needs you", tone: "attention" },
  met: { label: "Met", tone: "complete" },
  waived: { label: "No longer checked", tone: "quiet" },
};

/** What stands between a task and done: its plan's boxes, and its goal. */
export function Progress({ task }: { task: TaskDetail }) {
  return (
    <>
      {!!task.plan?.total && <Plan plan={task.plan} />}
      {task.goal_mode && <Goal task={task} />}
    </>
  );
}

function Plan({ plan: { total, open, next } }: { plan: Schemas["PlanOut"] }) {
  const shown = next.slice(0, 3);
  return (
    <section className="stack tight progress" aria-label="Plan">
      <h2 className="eyebrow">
        Plan · {total - open} of {total} ticked
      </h2>
      <progress aria-label="Ticked boxes" max={total} value={total - open} />
      {open > 0 && (
        <ul className="prose">
          {shown.map((step, index) => (
            <li key={index}>{step}</li>
          ))}
          {open > shown.length && <li className="faint">and {open - shown.length} more</li>}
        </ul>
      )}
    </section>
  );
}

function Goal({ task }: { task: TaskDetail }) {
  const goal = useGoal(task.id).data;
  if (!goal) return null;
  return (
    <section className="stack tight progress" aria-label="Goal">
      <div className="cluster">
        <h2 className="eyebrow grow">
          Goal{goal.rounds > 0 && ` · round ${goal.rounds} of ${goal.most_rounds}`}
        </h2>
        <Badge {...GOAL_LOOKS[goal.state]} />
      </div>
      {task.goal_condition && <p className="prose">{task.goal_condition}</p>}
      {goal.finding && !task.run?.detail?.includes(goal.finding) && (
        <p className="prose faint">{goal.finding}</p>
      )}
    </section>
  );
}
