import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { Dialog } from "@/shared/ui/Dialog";
import { Checkbox, Options, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import {
  useCatalog,
  useChangeSubagent,
  useSubagents,
  type Catalog,
  type Subagent,
} from "../model/api";
import {
  BLANK,
  changesOf,
  draftOf,
  offered,
  POLICIES,
  staleValues,
  type Draft,
} from "../model/draft";
import "./subagents.css";

interface DialogProps {
  subagent?: Subagent;
  project?: string;
  onClose: () => void;
}

export function SubagentDialog(props: DialogProps) {
  const where = props.project ? "For this project." : "For every project.";
  return (
    <Dialog
      title={props.subagent?.name ?? "New subagent"}
      description={`${where} Runs that have started keep the subagents that they have.`}
      onClose={props.onClose}
    >
      <Loaded query={useCatalog(props.project)}>
        {(catalog) => <Editor {...props} catalog={catalog} />}
      </Loaded>
    </Dialog>
  );
}

function Editor({ subagent, project, catalog, onClose }: DialogProps & { catalog: Catalog }) {
  const before = subagent ? draftOf(subagent) : BLANK;
  const [draft, setDraft] = useState(before);
  const set = (change: Partial<Draft>) => setDraft({ ...draft, ...change });
  const add = useAction("post", "/api/subagents", { query: { project }, inline: true });
  const change = useChangeSubagent(subagent?.name ?? "", project, { inline: true });
  const names = useSubagents(project).data?.map(({ name }) => name) ?? [];
  const otherNames = names.filter((name) => name !== subagent?.name);
  const offers = offered(draft, catalog, otherNames);
  const stale = staleValues(draft, offers);
  const toolSet = draft.tools === null ? "default" : draft.tools[0] === "*" ? "all" : "chosen";
  const usualTools = catalog.default_tools.filter((tool) => offers.tools.includes(tool));
  const toolSets = { default: null, all: ["*"], chosen: usualTools };

  return (
    <Form
      draft={`subagent ${project} ${subagent?.name}`}
      onSubmit={({ text }) =>
        subagent
          ? change.mutate(changesOf(draft, before), { onSuccess: onClose })
          : add.mutate({ name: text("name"), ...draft }, { onSuccess: onClose })
      }
    >
      {!subagent && (
        <TextField
          mono
          label="Name"
          name="name"
          hint="Lower case and hyphens. It cannot change later."
          pattern="[a-z][a-z0-9]*(-[a-z0-9]+)*"
          maxLength={40}
          required
        />
      )}
      <TextField
        label="When to use it"
        value={draft.description}
        onChange={({ target }) => set({ description: target.value })}
        maxLength={300}
        required
      />
      <TextArea
        label="Prompt"
        rows={5}
        value={draft.prompt}
        onChange={({ target }) => set({ prompt: target.value })}
        required
      />
      <div className="field-row wordy">
        <SelectField
          label="Policy"
          value={draft.policy}
          onChange={({ target }) => set({ policy: target.value as Draft["policy"] })}
        >
          <Options of={POLICIES} />
        </SelectField>
        <SelectField
          label="Offered to"
          value={draft.runtime}
          onChange={({ target }) => set({ runtime: target.value as Draft["runtime"] })}
        >
          <option value="any">Both CLIs</option>
          <option value="claude">Claude Code</option>
          <option value="codex">Codex</option>
        </SelectField>
      </div>
      <div className="field-row">
        {(["model", "effort"] as const).map((field) => (
          <SelectField
            key={field}
            label={field === "model" ? "Model" : "Effort"}
            value={draft[field] ?? ""}
            onChange={({ target }) => set({ [field]: target.value || null })}
          >
            <option value="">Its parent’s</option>
            {[...new Set([...offers[field], draft[field] ?? []].flat())].map((value) => (
              <option key={value}>{value}</option>
            ))}
          </SelectField>
        ))}
        <TextField
          label="Maximum turns"
          type="number"
          min={1}
          max={500}
          value={draft.max_turns ?? ""}
          onChange={({ target }) => set({ max_turns: Number(target.value) || null })}
        />
      </div>
      <SelectField
        label="Tools"
        value={toolSet}
        onChange={({ target }) => set({ tools: toolSets[target.value as typeof toolSet] })}
      >
        <option value="default">The usual: {usualTools.join(", ")}</option>
        <option value="all">All that its policy allows</option>
        <option value="chosen">These…</option>
      </SelectField>
      {toolSet === "chosen" && (
        <Picks
          label="Its tools"
          offers={offers.tools}
          picked={draft.tools ?? []}
          onChange={(tools) => set({ tools })}
        />
      )}
      <details className="card padded" open={before.mentions.length > 0}>
        <summary>May delegate to: {draft.mentions.join(", ") || "nobody"}</summary>
        <Picks
          label="May delegate to"
          offers={otherNames}
          picked={draft.mentions}
          onChange={(mentions) => set({ mentions })}
        />
      </details>
      {stale.length > 0 && (
        <Notice tone="attention">{`No longer available: ${stale.join(", ")}. Choose again.`}</Notice>
      )}
      <Submit verb="Save" request={subagent ? change : add} disabled={stale.length > 0} />
    </Form>
  );
}

interface PicksProps {
  label: string;
  offers: string[];
  picked: string[];
  onChange: (picked: string[]) => void;
}

function Picks({ label, offers, picked, onChange }: PicksProps) {
  return (
    <div className="picks" role="group" aria-label={label}>
      {[...new Set([...offers, ...picked])].map((value) => (
        <Checkbox
          key={value}
          label={value}
          checked={picked.includes(value)}
          onChange={({ target }) =>
            onChange(target.checked ? [...picked, value] : picked.filter((each) => each !== value))
          }
        />
      ))}
    </div>
  );
}
