import { Link } from "@tanstack/react-router";
import { Loaded } from "@/shared/ui/states";
import { useTasks } from "../model/api";
import { GROUPS, queryOf, type Group, type TaskFilters } from "../model/filters";
import { TaskRow } from "./TaskRow";

const COLUMNS: Group[] = ["backlog", "active", "review", "landed"];
const CARDS_IN_A_COLUMN = 30;

export function Board({ filters }: { filters: TaskFilters }) {
  return (
    <div className="board">
      {COLUMNS.map((group) => (
        <Column key={group} filters={{ ...filters, group }} />
      ))}
    </div>
  );
}

function Column({ filters }: { filters: TaskFilters & { group: Group } }) {
  const tasks = useTasks({ ...queryOf(filters), limit: CARDS_IN_A_COLUMN });
  const { label } = GROUPS[filters.group];
  return (
    <section className="stack tight" aria-label={label}>
      <h2 className="eyebrow">
        {label} · {tasks.data?.total}
      </h2>
      <Loaded query={tasks}>
        {({ items, total }) => (
          <>
            <ul className="stack tight">
              {items.map((task) => (
                <TaskRow key={task.id} task={task} />
              ))}
            </ul>
            {total > items.length && (
              <Link to="/tasks" search={{ ...filters, view: undefined }} className="button quiet">
                All {total}, as a list
              </Link>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}
