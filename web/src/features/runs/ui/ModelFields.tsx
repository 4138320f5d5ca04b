import { useId, useState } from "react";
import { SelectField, TextField } from "@/shared/ui/fields";
import { useAgent, useAgentModels } from "../model/models";

interface ModelFieldsProps {
  /** Empty for the default agent. */
  agent?: string | null;
  chosen?: { model: string | null; effort: string | null };
  /** These are the agent's own defaults, so an empty one is left to its CLI. */
  ofTheAgent?: boolean;
}

/** A model from the CLI's list or typed by hand, and the efforts that this model takes. */
export function ModelFields({ agent, chosen, ofTheAgent }: ModelFieldsProps) {
  const offered = useAgentModels(useAgent(agent)?.name).data;
  const [model, setModel] = useState(chosen?.model ?? "");
  const [effort, setEffort] = useState(chosen?.effort ?? "");
  const listId = useId();
  const usual = ofTheAgent ? undefined : offered;
  const listed = offered?.models.find(({ name }) => name === (model || usual?.model));
  const efforts = new Set([...(listed?.efforts ?? offered?.efforts ?? []), effort || []].flat());
  return (
    <div className="field-row">
      <TextField
        label="Model"
        name="model"
        list={listId}
        value={model}
        onChange={({ target }) => setModel(target.value)}
        placeholder={usual?.model ?? "Its CLI’s default"}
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
        name="effort"
        value={effort}
        onChange={({ target }) => setEffort(target.value)}
      >
        <option value="">
          {usual?.effort ? `Default (${usual.effort})` : "Its CLI’s default"}
        </option>
        {[...efforts].map((level) => (
          <option key={level}>{level}</option>
        ))}
      </SelectField>
    </div>
  );
}
