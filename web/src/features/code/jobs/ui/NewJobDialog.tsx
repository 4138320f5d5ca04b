import { useState } from "react";
import { useProjects } from "@/features/base/projects/model/api";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { AgentOptions } from "@/features/runs/runs/ui/AgentOptions";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { useStartJob, type JobKind } from "../model/api";

const KINDS: Record<JobKind, { title: string; does: string; asks: string }> = {
  prd: {
    title: "Write a PRD",
    does: "An agent brainstorms with you, then writes the requirements.",
    asks: "The need, and who has it",
  },
  breakdown: {
    title: "Break it down",
    does: "An agent proposes tasks and their order. You see them before any is added.",
    asks: "Anything to know about size or order",
  },
  scaffold: {
    title: "Scaffold a project",
    does: "An agent takes your idea down to a first objective, then writes the docs.",
    asks: "The idea, in a few sentences",
  },
  reverse: {
    title: "Document the code",
    does: "An agent reads the code, and writes the docs that are missing.",
    asks: "What matters most, if anything",
  },
};

interface NewJobProps {
  kind: JobKind;
  project?: string;
  /** The one to break down. */
  prd?: string;
  onClose: () => void;
}

export function NewJobDialog({ kind, project: given, prd, onClose }: NewJobProps) {
  const projects = useProjects().data ?? [];
  const [project, setProject] = useState(kind === "scaffold" ? "" : (given ?? projects[0]?.id));
  const start = useStartJob();
  const submit = ({ text }: Submission) =>
    start.mutate({
      kind,
      prd,
      project: project || null,
      folder: text("folder").trim() || null,
      title: text("title") || null,
      brief: text("brief"),
      agent: text("agent") || null,
    });
  return (
    <FormDialog
      draft={`new job ${kind}`}
      title={KINDS[kind].title}
      description={KINDS[kind].does}
      onClose={onClose}
      verb="Start"
      request={start}
      onSubmit={submit}
    >
      {kind === "prd" && <TextField label="Title" name="title" maxLength={1000} required />}
      <TextArea
        label="Brief"
        name="brief"
        rows={5}
        placeholder={KINDS[kind].asks}
        required={kind === "scaffold"}
      />
      <div className="field-row">
        {!prd && (
          <SelectField
            label="Project"
            value={project}
            onChange={({ target }) => setProject(target.value)}
          >
            {kind === "scaffold" && <option value="">A new one</option>}
            <ProjectOptions />
          </SelectField>
        )}
        <SelectField label="Agent" name="agent">
          <option value="">The default</option>
          <AgentOptions />
        </SelectField>
      </div>
      {!project && (
        <TextField
          mono
          required
          label="Folder"
          name="folder"
          placeholder="~/code/orchard"
          hint="A new or empty folder on the server’s machine. Dalang makes the repository."
        />
      )}
    </FormDialog>
  );
}
