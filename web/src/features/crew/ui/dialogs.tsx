import { useNavigate } from "@tanstack/react-router";
import { useProjects, useProject } from "@/features/base/projects/model/api";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { useTask } from "@/features/work/tasks/model/api";
import { UNVERIFIED } from "@/features/work/tasks/ui/useUnverified";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { Notice } from "@/shared/ui/status";
import {
  OVERVIEW,
  useChangeSpecialist,
  useCrews,
  useWrapUp,
  type Crew,
  type Specialist,
} from "../model/api";
import { SpecialistOptions } from "./Name";

interface Closable {
  onClose: () => void;
}

function choiceIn({ text }: Submission) {
  const { agent, model, effort } = readChoice(text);
  return { agent: agent || null, model: model || null, effort: effort || null };
}

export function SetUpDialog({ project, onClose }: Closable & { project: string }) {
  const found = useAction("post", "/api/crew/init", { query: { project }, inline: true });
  const navigate = useNavigate();
  const onSuccess = () => {
    onClose();
    void navigate({ to: "/crew", search: { project, tab: "terminals", who: OVERVIEW } });
  };
  return (
    <FormDialog
      draft={`found a crew ${project}`}
      title="Set up a crew"
      description="overview- reads the code and writes a spec. Once you agree to it, it draws the architecture and proposes who owns what."
      verb="Begin"
      request={found}
      onClose={onClose}
      onSubmit={(fields) =>
        found.mutate({ brief: fields.text("brief"), ...choiceIn(fields) }, { onSuccess })
      }
    >
      <TextArea label="What is this system?" name="brief" rows={3} hint="Optional." />
      <AgentChoice usual="The default" />
    </FormDialog>
  );
}

export function SpawnDialog(props: Closable & { crew: Crew; project: string; parent?: string }) {
  const { crew, project, parent, onClose } = props;
  const spawn = useAction("post", "/api/crew/specialists", { query: { project }, inline: true });
  const projects = useProjects().data?.filter(({ id }) => crew.projects.includes(id)) ?? [];
  const navigate = useNavigate();
  const onSuccess = ({ prefix }: Specialist) => {
    onClose();
    void navigate({ to: "/crew", search: { project, tab: "terminals", who: prefix } });
  };
  return (
    <FormDialog
      draft={`spawn ${project} ${parent}`}
      title={parent ? `Spawn under ${parent}` : "Spawn a specialist"}
      description="It gets a terminal, a worktree and a context document of its own."
      verb="Spawn"
      request={spawn}
      onClose={onClose}
      onSubmit={(fields) =>
        spawn.mutate(
          {
            prefix: fields.text("prefix"),
            role: fields.text("role"),
            brief: fields.text("brief"),
            project: fields.text("project") || null,
            parent,
            must_be_new: true,
            ...choiceIn(fields),
          },
          { onSuccess },
        )
      }
    >
      <div className="field-row">
        <TextField label="Prefix" name="prefix" placeholder="api-" mono required maxLength={40} />
        {projects.length > 1 && (
          <SelectField label="Repository" name="project" defaultValue={project}>
            {projects.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </SelectField>
        )}
      </div>
      <TextField label="Role" name="role" placeholder="The HTTP API and its tests" />
      <TextArea label="First piece of work" name="brief" rows={3} hint="Optional." />
      <AgentChoice usual="The default" />
    </FormDialog>
  );
}

export function EditDialog({ specialist, onClose }: Closable & { specialist: Specialist }) {
  const change = useChangeSpecialist(specialist);
  return (
    <FormDialog
      draft={`specialist ${specialist.crew_id} ${specialist.prefix}`}
      title={`Edit ${specialist.prefix}`}
      description="It is told of a new role when it next starts."
      verb="Save"
      request={change}
      onClose={onClose}
      onSubmit={({ text }) =>
        change.mutate({ role: text("role"), color: text("color") }, { onSuccess: onClose })
      }
    >
      <TextArea label="Role" name="role" rows={3} defaultValue={specialist.role} />
      <TextField label="Colour" name="color" type="color" defaultValue={specialist.color} />
    </FormDialog>
  );
}

export function WrapUpDialog({ specialist, onClose }: Closable & { specialist: Specialist }) {
  const wrapUp = useWrapUp(specialist);
  const { prefix, assigned, trespasses } = specialist;
  const project = useProject(specialist.project_id).data;
  return (
    <FormDialog
      draft={null}
      title={`Wrap up ${prefix}`}
      description="It finishes its turn and its context document. Its branch is tested and merged, and its worktree removed. Mail starts it again on a new branch."
      verb="Wrap up"
      request={wrapUp}
      onClose={onClose}
      onSubmit={({ checked }) =>
        wrapUp.mutate({ unfinished: assigned.filter((id) => !checked(id)) }, { onSuccess: onClose })
      }
    >
      {project && !project.verify && <Notice tone="attention">{UNVERIFIED}</Notice>}
      {trespasses.length > 0 && (
        <Notice tone="attention">
          It has changed files of others, which the merge queue refuses. Approve them under
          Ownership first.
        </Notice>
      )}
      {assigned.length > 0 && (
        <fieldset>
          <legend className="eyebrow">The tasks that this finishes</legend>
          {assigned.map((id) => (
            <TaskBox key={id} id={id} />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

function TaskBox({ id }: { id: string }) {
  return <Checkbox name={id} label={useTask(id).data?.title ?? id} defaultChecked />;
}

export function JoinDialog({ crew, onClose }: Closable & { crew: Crew }) {
  const join = useAction("post", "/api/crew/projects", {
    query: { project: crew.id },
    inline: true,
  });
  const taken = useCrews().data?.flatMap((each) => each.projects);
  const free = useProjects().data?.filter(({ id }) => !taken?.includes(id)) ?? [];
  return (
    <FormDialog
      draft={null}
      title="Join a repository"
      description="The crew can then have specialists in it too. Each specialist works in one repository."
      verb="Join"
      request={join}
      onClose={onClose}
      onSubmit={({ text }) => join.mutate({ project: text("project") }, { onSuccess: onClose })}
    >
      <SelectField
        label="Repository"
        name="project"
        required
        hint={free.length === 0 && "Every project has a crew. Add another under Projects."}
      >
        {free.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </SelectField>
    </FormDialog>
  );
}

export function GiveDialog(props: Closable & { taskId: string; candidates: Specialist[] }) {
  const assign = useAction("post", "/api/crew/assignments", { inline: true });
  return (
    <FormDialog
      draft={null}
      title="Give to a specialist"
      description="It gets the task as mail. The task is done when its next wrap-up lands."
      verb="Give"
      request={assign}
      onClose={props.onClose}
      onSubmit={({ text }) =>
        assign.mutate(
          { task_id: props.taskId, prefix: text("prefix") || null },
          { onSuccess: props.onClose },
        )
      }
    >
      <SelectField label="Specialist" name="prefix">
        <option value="">The owner of the paths that it names</option>
        <SpecialistOptions of={props.candidates} />
      </SelectField>
    </FormDialog>
  );
}
