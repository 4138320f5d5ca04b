import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect, useMemo, type ReactElement } from "react";
import { useProjects } from "@/features/projects/model/api";
import { useTasks } from "@/features/tasks/model/api";
import { lastFilters, queryOf, type TaskFilters } from "@/features/tasks/model/filters";
import { Board } from "@/features/tasks/ui/Board";
import { FilterBar } from "@/features/tasks/ui/FilterBar";
import { TaskList } from "@/features/tasks/ui/TaskRow";
import { Page } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { NewTaskButton } from "./NewTaskButton";

export function TasksPage(): ReactElement {
  const asked = useSearch({ from: "/tasks" });
  const projects = useProjects().data;
  const gone = projects?.every(({ id }) => id !== asked.project);
  const filters = useMemo(() => (gone ? { ...asked, project: undefined } : asked), [asked, gone]);
  const navigate = useNavigate();
  useEffect(() => lastFilters.set(filters), [filters]);

  function change(changed: TaskFilters) {
    const search = { ...filters, page: undefined, ...changed };
    // Before the URL changes: one without filters would bring back the remembered ones.
    lastFilters.set(search);
    void navigate({ to: "/tasks", search, replace: true });
  }

  return (
    <Page title="Tasks" actions={<NewTaskButton />}>
      <div className="stack">
        <FilterBar filters={filters} onChange={change} />
        {filters.view === "board" ? (
          <Board filters={filters} />
        ) : (
          <List filters={filters} onPage={(page) => change({ page })} />
        )}
      </div>
    </Page>
  );
}

function List({ filters, onPage }: { filters: TaskFilters; onPage: (page: number) => void }) {
  const filtered = filters.q ?? filters.project ?? filters.group ?? filters.dated;
  return (
    <Loaded query={useTasks({ ...queryOf(filters), ...paging(filters.page) })}>
      {({ items, total }) => (
        <>
          {items.length > 0 && <TaskList tasks={items} />}
          {total === 0 && (
            <Empty title={filtered ? "No task matches" : "No tasks yet"}>
              {filtered ? "Change or reset the filters." : "A title is enough to start one."}
            </Empty>
          )}
          <Pager page={filters.page} total={total} onChange={onPage} />
        </>
      )}
    </Loaded>
  );
}
