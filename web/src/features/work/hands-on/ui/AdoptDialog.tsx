import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import type { Project } from "@/features/base/projects/model/api";
import { useAction, useGet } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextField } from "@/shared/ui/fields";
import { Loaded } from "@/shared/ui/states";

const FILES_SHOWN = 8;

interface AdoptDialogProps {
  projects: Pick<Project, "id" | "name">[];
  project?: string;
  onClose: () => void;
}

export function AdoptDialog({ projects, project, onClose }: AdoptDialogProps) {
  const [project_id, choose] = useState(project ?? projects[0]!.id);
  const asked = { path: { project_id }, staleTime: 0 };
  const changes = useGet("/api/projects/{project_id}/adoption", asked);
  const conversations = useGet("/api/projects/{project_id}/adoption/conversations", asked).data;
  const navigate = useNavigate();
  const adopt = useAction("post", "/api/projects/{project_id}/adoption", {
    path: { project_id },
    inline: true,
    onSuccess: ({ id }) => void navigate({ to: "/tasks/$taskId", params: { taskId: id } }),
  });
  return (
    <FormDialog
      draft="adoption"
      title="Adopt your changes"
      description="An agent goes on from a copy of what is uncommitted in your checkout. Yours stays, so stash it before the task lands."
      onClose={onClose}
      verb="Adopt and start"
      request={adopt}
      onSubmit={({ text }) =>
        adopt.mutate({ title: text("title") || null, conversation: text("conversation") || null })
      }
    >
      {projects.length > 1 && (
        <SelectField
          label="Project"
          value={project_id}
          onChange={(event) => choose(event.target.value)}
        >
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
      )}
      <Loaded query={changes}>
        {({ files, branch, left_out }) => (
          <p className="prose">
            {plural(files.length, "changed file")}
            {branch && ` on ${branch}`}
            {files.length > 0 && `: ${some(files)}`}.
            {left_out.length > 0 && ` Left out: ${some(left_out)}.`}
          </p>
        )}
      </Loaded>
      <TextField label="What is left to do" hint="Optional." name="title" maxLength={1000} />
      {!!conversations?.length && (
        <SelectField label="Go on in a copy of your conversation" name="conversation">
          <option value="">None</option>
          {conversations.map(({ id, agent, opening }) => (
            <option key={id} value={id}>
              {agent}: {opening}
            </option>
          ))}
        </SelectField>
      )}
    </FormDialog>
  );
}

const some = (paths: string[]) =>
  paths.slice(0, FILES_SHOWN).join(", ") + (paths.length > FILES_SHOWN ? " and more" : "");
