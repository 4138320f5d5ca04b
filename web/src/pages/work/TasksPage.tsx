import { FileUp, FolderOutput } from "lucide-react";
import { lazy, Suspense, useState, type ReactElement } from "react";
import { ImportDialog } from "@/features/automation/imports/ui/ImportDialog";
import { useProjects } from "@/features/base/projects/model/api";
import { AdoptDialog } from "@/features/work/hands-on/ui/AdoptDialog";
import { useTasks } from "@/features/work/tasks/model/api";
import { queryOf, readFilters, type TaskFilters } from "@/features/work/tasks/model/filters";
import { Board } from "@/features/work/tasks/ui/Board";
import { FilterBar } from "@/features/work/tasks/ui/FilterBar";
import { TaskList } from "@/features/work/tasks/ui/TaskRow";
import { whenServerIsUp } from "@/shared/api/outage";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import { NewTaskButton } from "./NewTaskButton";

const Graph = lazy(
  whenServerIsUp(async () => ({ default: (await import("@/features/work/tasks/ui/Graph")).Graph })),
);
/** A search counts this many matches past the start of its page, and no more. */
const MOST_COUNTED = 2000;

export function TasksPage(): ReactElement {
  const [filters, { change }] = useView(readFilters);
  const projects = useProjects().data;
  const [importing, setImporting] = useState(false);
  const [adopting, setAdopting] = useState(false);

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
          {!!projects?.length && (
            <Button icon={FolderOutput} onClick={() => setAdopting(true)}>
              Adopt
            </Button>
          )}
          <NewTaskButton />
        </>
      }
    >
      <div className="stack">
        <FilterBar filters={filters} onChange={change} />
        {filters.view === "board" && <Board filters={filters} />}
        <Suspense>{filters.view === "graph" && <Graph />}</Suspense>
        {!filters.view && <List filters={filters} onPage={(page) => change({ page })} />}
      </div>
      {importing && <ImportDialog project={filters.project} onClose={() => setImporting(false)} />}
      {adopting && projects && (
        <AdoptDialog
          projects={projects}
          project={filters.project}
          onClose={() => setAdopting(false)}
        />
      )}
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
