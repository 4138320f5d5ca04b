import {
  ArrowLeft,
  ArrowRight,
  ChevronLeft,
  ChevronRight,
  Maximize2,
  Minimize2,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { useRun } from "@/features/runs/runs/model/api";
import { runLook } from "@/features/runs/runs/model/status";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { CurrentPhase } from "@/features/work/tasks/ui/PhaseStrip";
import { RunTerminal } from "@/features/runs/terminal/ui/RunTerminal";
import { useNarrow } from "@/shared/lib/media";
import { remembered, useStore } from "@/shared/lib/store";
import { IconButton } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useEditGrids, type Grid } from "../model/api";
import { changeGrid, moved } from "../model/edits";

const activeRun = remembered("grid-active", String);
const enlargedGrid = remembered("grid-enlarged", String);

/** Terminals need width more than height, so there are never more than three across. */
const columnsFor = (panes: number) => Math.min(3, Math.ceil(Math.sqrt(panes)));

/** Panes that are not shown are not connected either. */
export function Panes({ grid }: { grid: Grid }) {
  const { runs } = grid;
  const edit = useEditGrids();
  const narrow = useNarrow();
  const enlarged = useStore(enlargedGrid) === grid.id;
  const active = Math.max(0, runs.indexOf(useStore(activeRun)));
  const single = narrow || enlarged;
  const shown = single ? runs.slice(active, active + 1) : runs;
  const turn = (by: number) => activeRun.set(runs.at((active + by) % runs.length)!);
  const change = (to: (runs: string[]) => string[]) =>
    edit.mutate(changeGrid(grid.id, (latest) => ({ runs: to(latest.runs) })));
  const move = (id: string, by: number) => change((ids) => moved(ids, ids.indexOf(id), by));

  return (
    <>
      <div
        className="panes"
        style={{ gridTemplateColumns: `repeat(${columnsFor(shown.length)}, minmax(0, 1fr))` }}
        data-many={shown.length > 1 || undefined}
      >
        {shown.map((id) => (
          <Pane key={id} runId={id} isActive={id === runs[active]}>
            {!narrow && (
              <IconButton
                label={enlarged ? "Back to the grid" : "Enlarge"}
                icon={enlarged ? Minimize2 : Maximize2}
                onClick={({ currentTarget }) => {
                  currentTarget.closest(".pane")?.querySelector("textarea")?.focus();
                  activeRun.set(id);
                  enlargedGrid.set(enlarged ? "" : grid.id);
                }}
              />
            )}
            <Menu
              label="Pane actions"
              items={[
                id !== runs[0] && { label: "Move back", icon: ArrowLeft, act: () => move(id, -1) },
                id !== runs.at(-1) && {
                  label: "Move on",
                  icon: ArrowRight,
                  act: () => move(id, 1),
                },
                {
                  label: "Take off the grid",
                  icon: X,
                  act: () => change((ids) => ids.filter((other) => other !== id)),
                },
              ]}
            />
          </Pane>
        ))}
      </div>
      {single && runs.length > 1 && (
        <nav className="pane-turner" aria-label="Panes">
          <IconButton label="Previous pane" icon={ChevronLeft} onClick={() => turn(-1)} />
          <span className="faint" role="status">
            {active + 1} of {runs.length}
          </span>
          <IconButton label="Next pane" icon={ChevronRight} onClick={() => turn(1)} />
        </nav>
      )}
    </>
  );
}

function Pane({
  runId,
  isActive,
  children,
}: {
  runId: string;
  isActive: boolean;
  children: ReactNode;
}) {
  const query = useRun(runId);
  const run = query.data;
  return (
    <div className="pane" role="group" aria-label={run?.title}>
      <div className="pane-header">
        <RunLink runId={runId} taskId={run?.task_id ?? null} toTerminal className="grow">
          {run?.title ?? runId}
        </RunLink>
        {run?.task_id && <CurrentPhase taskId={run.task_id} />}
        {run && <Badge {...runLook(run)} />}
        {children}
      </div>
      <Loaded query={query}>
        {(loaded) => <RunTerminal run={loaded} takesFocus={isActive} />}
      </Loaded>
    </div>
  );
}
