import { useProject } from "@/features/base/projects/model/api";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Checkbox, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Fold } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import type { Autopilot } from "../model/api";

export function AutopilotForm({ pilot, open }: { pilot: Autopilot; open: boolean }) {
  const { data: project } = useProject(pilot.project_id);
  const change = useAction("put", "/api/projects/{project_id}/autopilot", {
    path: { project_id: pilot.project_id },
  });
  const name = project?.name ?? pilot.project_id;
  return (
    <Fold
      title={name}
      open={open}
      aside={
        pilot.active && <Badge label={`On, ${plural(pilot.live_runs, "run")}`} tone="working" />
      }
    >
      <Form
        draft={`autopilot ${pilot.project_id}`}
        aria-label={`Autopilot for ${name}`}
        onSubmit={({ text, checked }) =>
          change.mutate({
            enabled: !checked("off"),
            max_runs: Number(text("max_runs")) || null,
            land: checked("land"),
          })
        }
      >
        <TextField
          label="Maximum concurrent runs"
          name="max_runs"
          type="number"
          min={1}
          max={1000}
          placeholder="As many as the overall cap allows"
          defaultValue={pilot.max_runs ?? ""}
        />
        <Checkbox
          name="land"
          label="Land each task when it is done"
          defaultChecked={pilot.land}
          hint={
            project?.verify ? (
              <>
                Only if <code>{project.verify}</code> passes.
              </>
            ) : (
              "This needs a verify command, and the project has none."
            )
          }
        />
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={change.isPending}>
            {pilot.active ? "Save" : "Switch on"}
          </Button>
          {pilot.enabled && (
            <Button type="submit" name="off" busy={change.isPending}>
              Switch off
            </Button>
          )}
        </div>
      </Form>
    </Fold>
  );
}
