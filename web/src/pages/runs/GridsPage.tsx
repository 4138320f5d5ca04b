import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { ArrowLeft, ArrowRight, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useEditGrids, useGrids, type Grid } from "@/features/runs/grids/model/api";
import { moved } from "@/features/runs/grids/model/edits";
import { GridDialog } from "@/features/runs/grids/ui/GridDialog";
import { Panes } from "@/features/runs/grids/ui/Panes";
import { Button } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { Empty, Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import "@/features/runs/grids/ui/grids.css";

export function GridsPage() {
  return (
    <div className="grids">
      <Loaded query={useGrids()}>{({ grids }) => <Grids grids={grids} />}</Loaded>
    </div>
  );
}

function Grids({ grids }: { grids: Grid[] }) {
  const { gridId } = useParams({ strict: false });
  const grid = gridId ? grids.find(({ id }) => id === gridId) : grids[0];
  const [editing, setEditing] = useState<{ grid?: Grid }>();
  const navigate = useNavigate();
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
      New grid
    </Button>
  );
  return (
    <>
      <header className="grids-header">
        <h1>Grids</h1>
        <nav className="grid-links" aria-label="Grids">
          {grids.map(({ id, name }) => (
            <Link
              key={id}
              to="/grids/$gridId"
              params={{ gridId: id }}
              aria-current={id === grid?.id ? "page" : undefined}
            >
              {name}
            </Link>
          ))}
        </nav>
        {grid && <GridMenu grid={grid} grids={grids} onEdit={setEditing} />}
      </header>
      {!grid && (
        <Empty title={gridId ? "No such grid" : "No grids yet"} action={add}>
          A grid shows the terminals of several runs at once.
        </Empty>
      )}
      {grid?.runs.length === 0 && (
        <Empty
          title="No terminals here"
          action={<Button onClick={() => setEditing({ grid })}>Pick runs</Button>}
        />
      )}
      {grid && grid.runs.length > 0 && <Panes key={grid.id} grid={grid} />}
      {editing && (
        <GridDialog
          grid={editing.grid}
          onSaved={(id) => {
            setEditing(undefined);
            void navigate({ to: "/grids/$gridId", params: { gridId: id } });
          }}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

function GridMenu(props: { grid: Grid; grids: Grid[]; onEdit: (what: { grid?: Grid }) => void }) {
  const { grid, grids, onEdit } = props;
  const edit = useEditGrids();
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const isThis = ({ id }: Grid) => id === grid.id;
  const move = (by: number) => edit.mutate((all) => moved(all, all.findIndex(isThis), by));
  const remove = () =>
    confirm({
      title: `Delete ${grid.name}?`,
      impact: "Only the layout is deleted. Its runs continue.",
      verb: "Delete grid",
      // Not `mutate`'s own callback: this menu is gone by then. A failure shows as a toast.
      act: () =>
        void edit
          .mutateAsync((all) => all.filter((other) => !isThis(other)))
          .then(
            () => navigate({ to: "/grids" }),
            () => undefined,
          ),
    });
  return (
    <>
      <Menu
        label="Grid actions"
        items={[
          { label: "Rename, or pick runs", icon: Pencil, act: () => onEdit({ grid }) },
          { label: "New grid", icon: Plus, act: () => onEdit({}) },
          grid !== grids[0] && { label: "Move left", icon: ArrowLeft, act: () => move(-1) },
          grid !== grids.at(-1) && { label: "Move right", icon: ArrowRight, act: () => move(1) },
          { label: "Delete grid", icon: Trash2, danger: true, act: remove },
        ]}
      />
      {confirmation}
    </>
  );
}
