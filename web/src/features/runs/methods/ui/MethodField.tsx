import { useState } from "react";
import { SelectField } from "@/shared/ui/fields";
import { lacking, useMethods } from "../model/api";

interface MethodFieldProps {
  agent?: string;
  chosen?: string | null;
  /** The id that applies if none is chosen. */
  usual?: string;
}

export function MethodField({ agent, chosen, usual }: MethodFieldProps) {
  const methods = useMethods().data ?? [];
  const [id, setId] = useState(chosen ?? "");
  const method = methods.find((each) => each.id === (id || usual));
  const readiness = method?.readiness.find((each) => each.agent === agent && !each.ready);
  return (
    <SelectField
      label="Method"
      name="method"
      value={id}
      onChange={({ target }) => setId(target.value)}
      hint={readiness && `${agent} lacks ${lacking(readiness)}, and works without. See Settings.`}
    >
      <option value="">{usual ? `Default (${usual})` : "Default"}</option>
      {methods.map((each) => (
        <option key={each.id} value={each.id}>
          {each.title}
        </option>
      ))}
    </SelectField>
  );
}
