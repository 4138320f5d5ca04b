import { toast } from "sonner";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Checkbox } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Fold } from "@/shared/ui/layout";
import { Badge } from "@/shared/ui/status";
import type { OptIn } from "../model/api";

export function OptInForm({
  optIn,
  active,
  open,
}: {
  optIn: OptIn;
  active: boolean;
  open: boolean;
}) {
  const change = useAction("put", "/api/projects/{project_id}/lead", {
    path: { project_id: optIn.project_id },
  });
  const pulse = useAction("post", "/api/projects/{project_id}/lead/pulse", {
    path: { project_id: optIn.project_id },
  });
  const takePulse = () =>
    pulse.mutate(undefined, { onSuccess: (made) => toast(`${plural(made.length, "decision")}.`) });
  return (
    <Fold
      title={<ProjectName id={optIn.project_id} />}
      open={open}
      aside={active && <Badge label="On" tone="complete" />}
    >
      <Form
        draft={null}
        aria-label={`The lead for ${optIn.project_id}`}
        onSubmit={({ checked }) =>
          change.mutate({
            enabled: !checked("off"),
            permissions: checked("permissions"),
            land: checked("land"),
          })
        }
      >
        <Checkbox
          name="permissions"
          label="It may give permissions"
          hint="One request at a time, for commands and files."
          defaultChecked={optIn.permissions}
        />
        <Checkbox name="land" label="It may land complete tasks" defaultChecked={optIn.land} />
        <div className="form-actions reversed">
          <Button type="submit" variant={active ? undefined : "primary"} busy={change.isPending}>
            {active ? "Save" : "Switch on"}
          </Button>
          {active && (
            <>
              <Button type="submit" name="off" busy={change.isPending}>
                Switch off
              </Button>
              <Button busy={pulse.isPending} onClick={takePulse}>
                Look now
              </Button>
            </>
          )}
        </div>
      </Form>
    </Fold>
  );
}
