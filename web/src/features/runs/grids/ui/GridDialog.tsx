import { useState } from "react";
import { useLiveRuns } from "@/features/runs/runs/model/api";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Checkbox, TextField } from "@/shared/ui/fields";
import { Form, type Submission } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { MOST_PANES, useEditGrids, type Grid } from "../model/api";
import { changeGrid, newGridId, repick } from "../model/edits";

interface GridDialogProps {
  /** None for a new one. */
  grid?: Grid;
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function GridDialog({ grid, onSaved, onClose }: GridDialogProps) {
  const live = useLiveRuns();
  const edit = useEditGrids();
  const [before] = useState(grid?.runs ?? []);
  const [picked, setPicked] = useState(before);
  const everyRun = live.data?.map((run) => run.id).toReversed() ?? [];

  function submit({ text }: Submission) {
    const [id, name] = [grid?.id ?? newGridId(), text("name")];
    edit.mutate(
      grid
        ? changeGrid(id, ({ runs }) => ({ name, runs: repick(runs, before, picked) }))
        : (grids) => [...grids, { id, name, runs: picked }],
      { onSuccess: () => onSaved(id) },
    );
  }

  return (
    <Dialog
      title={grid ? "Edit the grid" : "New grid"}
      description={`Up to ${MOST_PANES} terminals side by side, the same in all your browsers.`}
      onClose={onClose}
    >
      <Form draft={`grid ${grid?.id}`} onSubmit={submit}>
        <TextField label="Name" name="name" defaultValue={grid?.name} maxLength={60} required />
        <Loaded query={live}>
          {(runs) => (
            <div className="grid-picker" role="group" aria-label="Live runs">
              {runs.length === 0 && <p className="nothing">Nothing is running. Add runs later.</p>}
              {runs.toReversed().map(({ id, title }) => (
                <Checkbox
                  key={id}
                  label={title}
                  checked={picked.includes(id)}
                  disabled={picked.length >= MOST_PANES && !picked.includes(id)}
                  onChange={({ target }) =>
                    setPicked(target.checked ? [...picked, id] : picked.filter((p) => p !== id))
                  }
                />
              ))}
            </div>
          )}
        </Loaded>
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={edit.isPending}>
            Save grid
          </Button>
          {everyRun.length > 1 && (
            <Button
              onClick={() => setPicked([...new Set([...picked, ...everyRun])].slice(0, MOST_PANES))}
            >
              {everyRun.length > MOST_PANES ? `Pick the first ${MOST_PANES}` : "Pick all"}
            </Button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}
