import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, body, type Schemas } from "@/shared/api/client";
import { SelectField, TextField } from "@/shared/ui/fields";
import { AgentOptions } from "./AgentOptions";
import "./runs.css";

interface ChoiceFieldsProps {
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

/** An agent, a model and an effort. The CLI's own lists are suggestions: it may take others. */
export function ChoiceFields({ current, prefix = "", usual }: ChoiceFieldsProps) {
  const [agent, setAgent] = useState(current?.agent ?? "");
  const id = useId();
  const { data: models = [] } = useQuery({
    queryKey: ["model suggestions", agent],
    queryFn: () => body(api.GET("/api/agents/{agent}/models", { params: { path: { agent } } })),
    select: (listed) => listed.models,
    enabled: agent !== "",
  });
  const suggestions = {
    model: models.map(({ name }) => name),
    effort: [...new Set(models.flatMap(({ efforts }) => efforts))],
  };
  return (
    <div className="choice-fields">
      <SelectField
        label="Agent"
        name={`${prefix}agent`}
        value={agent}
        onChange={({ target }) => setAgent(target.value)}
      >
        {usual && <option value="">{usual}</option>}
        <AgentOptions />
      </SelectField>
      {(["model", "effort"] as const).map((field) => (
        <div key={field}>
          <TextField
            mono
            label={field === "model" ? "Model" : "Effort"}
            name={`${prefix}${field}`}
            list={`${id}${field}`}
            placeholder="default"
            defaultValue={current?.[field] ?? ""}
          />
          <datalist id={`${id}${field}`}>
            {suggestions[field].map((value) => (
              <option key={value} value={value} />
            ))}
          </datalist>
        </div>
      ))}
    </div>
  );
}
