import type { Schemas } from "@/shared/api/client";
import { useFollowedState } from "@/shared/lib/useFollowedDefault";
import { SelectField } from "@/shared/ui/fields";
import { AgentOptions } from "./AgentOptions";
import { ModelFields } from "./ModelFields";

interface AgentChoiceProps {
  current?: Schemas["ModelChoice"];
  /** Sets these fields apart from others like them in the same form. */
  prefix?: string;
  /** What naming no agent means. Without it, one must be named. */
  usual?: string;
}

export const readChoice = (text: (name: string) => string, prefix = "") => ({
  agent: text(`${prefix}agent`),
  model: text(`${prefix}model`),
  effort: text(`${prefix}effort`),
});

/** An agent, and its model and effort. */
export function AgentChoice({ current, prefix = "", usual }: AgentChoiceProps) {
  const [agent, setAgent] = useFollowedState(current?.agent ?? "");
  return (
    <ModelFields agent={agent} chosen={current} prefix={prefix}>
      <SelectField
        label="Agent"
        name={`${prefix}agent`}
        value={agent}
        onChange={({ target }) => setAgent(target.value)}
      >
        {usual && <option value="">{usual}</option>}
        <AgentOptions />
      </SelectField>
    </ModelFields>
  );
}
