import { useState } from "react";
import { useProject } from "@/features/base/projects/model/api";
import { useGet } from "@/shared/api/hooks";
import { Options, SelectField, TextField } from "@/shared/ui/fields";
import { useTasks, type TaskDetail } from "../model/api";

const KINDS = {
  base: "A branch",
  stack: "Another task’s work",
  direct: "A branch, working directly on it",
  pull: "A pull request, working directly on it",
};
type Kind = keyof typeof KINDS;

interface BaseFieldsProps {
  projectId: string;
  task?: TaskDetail;
}

export function BaseFields({ projectId, task }: BaseFieldsProps) {
  const usual = useProject(projectId).data?.target_branch ?? "";
  const [kind, setKind] = useState<Kind>(
    task?.stacked_on ? "stack" : task?.is_direct ? "direct" : "base",
  );
  return (
    <div className="field-row wordy">
      <SelectField
        label="Builds on"
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
      >
        <Options of={KINDS} />
      </SelectField>
      {kind === "stack" && <LowerTask projectId={projectId} task={task} />}
      {kind === "pull" && <PullNumber projectId={projectId} />}
      {(kind === "base" || kind === "direct") && (
        <TextField
          mono
          label={kind === "base" ? "Base branch" : "Branch"}
          name={kind === "base" ? "base_branch" : "branch"}
          required={kind === "direct"}
          hint="origin/name is fetched first."
          placeholder={usual}
          defaultValue={task?.base_branch ?? ""}
        />
      )}
    </div>
  );
}

function LowerTask({ projectId, task }: BaseFieldsProps) {
  const { data } = useTasks({
    project: projectId,
    outcome: ["not_started", "in_progress", "ready", "landing", "repairing", "refused"],
  });
  return (
    <SelectField
      key={data?.total}
      required
      label="Task"
      name="stacked_on"
      hint="This one follows it, and lands after it."
      defaultValue={task?.stacked_on ?? ""}
    >
      <option value="">Choose one</option>
      {data?.items
        .filter(({ id }) => id !== task?.id)
        .map(({ id, title }) => (
          <option key={id} value={id}>
            {title}
          </option>
        ))}
    </SelectField>
  );
}

function PullNumber({ projectId }: BaseFieldsProps) {
  const [number, setNumber] = useState(0);
  const { data, error } = useGet("/api/pulls/branch", {
    query: { project: projectId, number },
    enabled: number > 0,
    retry: false,
  });
  return (
    <>
      <TextField
        required
        type="number"
        min={1}
        label="Its number"
        hint={error?.message ?? (data && `${data.title} (${data.branch})`)}
        onChange={({ target }) => setNumber(Number(target.value))}
      />
      <input type="hidden" name="branch" value={data?.branch ?? ""} />
    </>
  );
}
