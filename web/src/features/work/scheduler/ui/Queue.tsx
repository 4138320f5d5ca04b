import { Link } from "@tanstack/react-router";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Section } from "@/shared/ui/layout";
import { Ticks } from "@/shared/ui/Ticks";
import type { QueuedTask } from "../model/api";

export function Queue({ items, total }: { items: QueuedTask[]; total: number }) {
  return (
    <Section title="Waiting to start" count={total}>
      {total === 0 ? (
        <p className="nothing">No project that is switched on has a task in its backlog.</p>
      ) : (
        <ol className="card rows">
          {items.map((task) => (
            <li key={task.id} className="row">
              <div className="grow">
                <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="row-link">
                  {task.title}
                </Link>
                <p className="meta">
                  <ProjectName id={task.project_id} />
                  <span>{task.priority} priority</span>
                </p>
                <p className="faint prose">
                  <Ticks text={task.reason ?? ""} />
                </p>
              </div>
            </li>
          ))}
        </ol>
      )}
      {total > items.length && <p className="faint">These are the first {items.length}.</p>}
    </Section>
  );
}
