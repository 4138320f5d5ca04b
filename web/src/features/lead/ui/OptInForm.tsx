import { toast } from "sonner";
import { ProjectName } from "@/features/projects/ui/ProjectName";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Checkbox } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Badge } from "@/shared/ui/status";
import { useChangeOptIn, usePulse, type OptIn } from "../model/api";

export function OptInForm({ optIn, active }: { optIn: OptIn; active: boolean }) {
  const change = useChangeOptIn(optIn.project_id);
  const pulse = usePulse(optIn.project_id);
  const takePulse = () =>
    pulse.mutate(undefined, { onSuccess: (made) => toast(`${plural(made.length, "decision")}.`) });
  return (
    <div className="card padded">
      <Form
        aria-label={`The lead for ${optIn.project_id}`}
        onSubmit={({ checked }) =>
          change.mutate({
            enabled: !checked("off"),
            permissions: checked("permissions"),
            land: checked("land"),
          })
        }
      >
        <div className="cluster">
          <strong className="grow prose">
            <ProjectName id={optIn.project_id} />
          </strong>
          {active && <Badge label="On" tone="complete" />}
        </div>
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
    </div>
  );
}
