import { useNavigate, useSearch } from "@tanstack/react-router";
import { FileUp } from "lucide-react";
import { lazy, Suspense, useEffect, useMemo, useState, type ReactElement } from "react";
import { ImportDialog } from "@/features/imports/ui/ImportDialog";
import { useProjects } from "@/features/projects/model/api";
import { useTasks } from "@/features/tasks/model/api";
import { lastFilters, queryOf, type TaskFilters } from "@/features/tasks/model/filters";
import { Board } from "@/features/tasks/ui/Board";
import { FilterBar } from "@/features/tasks/ui/FilterBar";
import { TaskList } from "@/features/tasks/ui/TaskRow";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { NewTaskButton } from "./NewTaskButton";

const Graph = lazy(async () => ({ default: (await import("@/features/tasks/ui/Graph")).Graph }));
/** A search counts this many matches past the start of its page, and no more. */
const MOST_COUNTED = 2000;

export function TasksPage(): ReactElement {
  const asked = useSearch({ from: "/tasks" });
  const projects = useProjects().data;
  const gone = projects?.every(({ id }) => id !== asked.project);
  const filters = useMemo(() => (gone ? { ...asked, project: undefined } : asked), [asked, gone]);
  const navigate = useNavigate();
  const [importing, setImporting] = useState(false);
  useEffect(() => lastFilters.set(filters), [filters]);

  function change(changed: TaskFilters) {
    const search = { ...filters, page: undefined, ...changed };
    // Before the URL changes: one without filters would bring back the remembered ones.
    lastFilters.set(search);
    void navigate({ to: "/tasks", search, replace: true });
  }

  return (
    <Page
      title="Tasks"
      actions={
        <>
          {!!projects?.length && (
            <Button icon={FileUp} onClick={() => setImporting(true)}>
              Import
            </Button>
          )}
          <NewTaskButton />
        </>
      }
    >
      <div className="stack">
        <FilterBar filters={filters} onChange={change} />
        {filters.view === "board" && <Board filters={filters} />}
        <Suspense>{filters.view === "graph" && <Graph project={filters.project} />}</Suspense>
        {!filters.view && <List filters={filters} onPage={(page) => change({ page })} />}
      </div>
      {importing && <ImportDialog project={filters.project} onClose={() => setImporting(false)} />}
    </Page>
  );
}

function List({ filters, onPage }: { filters: TaskFilters; onPage: (page: number) => void }) {
  const filtered = filters.q ?? filters.project ?? filters.flow ?? filters.group ?? filters.dated;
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
          <Pager
            page={filters.page}
            total={total}
            orMore={!!filters.q && total >= paging(filters.page).offset + MOST_COUNTED}
            onChange={onPage}
          />
        </>
      )}
    </Loaded>
  );
}
