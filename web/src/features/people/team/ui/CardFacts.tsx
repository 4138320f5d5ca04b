import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { ProgressBadge } from "@/features/work/tasks/ui/LinkedTask";
import { Badge } from "@/shared/ui/status";
import { useMembers, type Card } from "../model/api";
import { datesOf } from "../model/days";

export const REVERSED = "Due before it starts";

export function CardFacts({ card }: { card: Card }) {
  const { project_id, assignee, start_date, due_date, task } = card;
  const dates = datesOf(card);
  const isReversed = !!start_date && !!due_date && due_date < start_date;
  return (
    <>
      {(project_id || assignee) && (
        <p className="meta">
          {project_id && <ProjectName id={project_id} />}
          {assignee && <MemberName email={assignee} />}
        </p>
      )}
      {dates && <p className="meta">{dates}</p>}
      {(task || isReversed) && (
        <p className="cluster">
          {isReversed && <Badge label={REVERSED} tone="failed" />}
          {task && <ProgressBadge task={task} />}
        </p>
      )}
    </>
  );
}

function MemberName({ email }: { email: string }) {
  return <span>{useMembers().data?.find((each) => each.email === email)?.name ?? email}</span>;
}

export function MemberOptions() {
  return useMembers().data?.map(({ email, name }) => (
    <option key={email} value={email}>
      {name}
    </option>
  ));
}
