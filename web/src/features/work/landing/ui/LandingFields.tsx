import { useState } from "react";
import { Checkbox, Options, SelectField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import type { Policy } from "../model/api";
import { DESTINATIONS, METHODS } from "../model/words";

type LandingChoice = Pick<Policy, "destination" | "method" | "delete_branch">;

interface LandingFieldsProps {
  usual: LandingChoice;
  onDestination?: (destination: LandingChoice["destination"]) => void;
}

export function LandingFields({ usual, onDestination }: LandingFieldsProps) {
  const [destination, setDestination] = useState(usual.destination);
  return (
    <>
      <div className="field-row wordy">
        <SelectField
          label="Land in"
          name="destination"
          value={destination}
          hint={destination === "pull-request" && "Whoever merges it on GitHub chooses the method."}
          onChange={({ target }) => {
            const chosen = target.value as LandingChoice["destination"];
            setDestination(chosen);
            onDestination?.(chosen);
          }}
        >
          <Options of={DESTINATIONS} />
        </SelectField>
        {destination === "pull-request" ? (
          <input type="hidden" name="method" value={usual.method} />
        ) : (
          <SelectField label="Method" name="method" defaultValue={usual.method}>
            <Options of={METHODS} />
          </SelectField>
        )}
      </div>
      <Checkbox
        name="delete_branch"
        label="Delete the task’s branch once it has landed"
        defaultChecked={usual.delete_branch}
      />
    </>
  );
}

export function readLandingChoice({ text, checked }: Submission): LandingChoice {
  return {
    destination: text("destination") as LandingChoice["destination"],
    method: text("method") as LandingChoice["method"],
    delete_branch: checked("delete_branch"),
  };
}
