import { useId, type ReactNode } from "react";
import { useFollowedState } from "@/shared/lib/useFollowedDefault";
import { SelectField, TextField } from "@/shared/ui/fields";
import { useAgent, useAgentModels } from "../model/models";

interface ModelFieldsProps {
  /** Empty for the default agent. */
  agent?: string | null;
  chosen?: { model?: string | null; effort?: string | null };
  /** What leaving one empty means, where that is not the agent's default. */
  unset?: string;
  /** Sets these fields apart from others like them in the same form. */
  prefix?: string;
  /** Fields that come first in the row. */
  children?: ReactNode;
}

/** A model from the CLI's list or typed by hand, and the efforts that this model takes. */
export function ModelFields({ agent, chosen, unset, prefix = "", children }: ModelFieldsProps) {
  const offered = useAgentModels(useAgent(agent)?.name).data;
  const [model, setModel] = useFollowedState(chosen?.model ?? "");
  const [effort, setEffort] = useFollowedState(chosen?.effort ?? "");
  const listId = useId();
  const usual = unset ? undefined : offered;
  const listed = offered?.models.find(({ name }) => name === (model || usual?.model));
  const efforts = new Set([...(listed?.efforts ?? offered?.efforts ?? []), effort || []].flat());
  return (
    <div className="field-row">
      {children}
      <TextField
        label="Model"
        name={`${prefix}model`}
        list={listId}
        value={model}
        onChange={({ target }) => setModel(target.value)}
        placeholder={usual?.model ?? unset ?? "Default"}
        maxLength={200}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
      />
      <datalist id={listId}>
        {offered?.models.map(({ name, label }) => (
          <option key={name} value={name} label={label} />
        ))}
      </datalist>
      <SelectField
        label="Effort"
        name={`${prefix}effort`}
        value={effort}
        onChange={({ target }) => setEffort(target.value)}
      >
        <option value="">
          {usual?.effort ? `Default (${usual.effort})` : (unset ?? "Default")}
        </option>
        {[...efforts].map((level) => (
          <option key={level}>{level}</option>
        ))}
      </SelectField>
    </div>
  );
}
