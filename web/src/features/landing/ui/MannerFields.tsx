import { Checkbox, SelectField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import type { Policy } from "../model/api";
import { DESTINATIONS, METHODS } from "../model/words";

type Manner = Pick<Policy, "destination" | "method" | "delete_branch">;

export function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function MannerFields({ usual }: { usual: Manner }) {
  return (
    <>
      <div className="field-row">
        <SelectField label="Land in" name="destination" defaultValue={usual.destination}>
          <Options of={DESTINATIONS} />
        </SelectField>
        <SelectField label="Method" name="method" defaultValue={usual.method}>
          <Options of={METHODS} />
        </SelectField>
      </div>
      <Checkbox
        name="delete_branch"
        label="Delete the task’s branch once it has landed"
        defaultChecked={usual.delete_branch}
      />
    </>
  );
}

export function readManner({ text, checked }: Submission): Manner {
  return {
    destination: text("destination") as Manner["destination"],
    method: text("method") as Manner["method"],
    delete_branch: checked("delete_branch"),
  };
}
