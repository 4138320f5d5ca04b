import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { toast } from "sonner";
import { usePickedImages } from "@/features/work/images/model/usePickedImages";
import { ImagePicker } from "@/features/work/images/ui/ImagePicker";
import { useProject, useProjects } from "@/features/base/projects/model/api";
import { ProjectAlerts } from "@/features/base/projects/ui/ProjectAlerts";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { AgentOptions } from "@/features/runs/runs/ui/AgentOptions";
import { remembered, useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, type Submission } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useAddTask, type TaskDetail } from "../model/api";
import { FLOWS, readChoices, readPayload, useFlowShape, type Flow } from "../model/flows";
import { readPlacement } from "../model/placement";
import { BaseFields } from "./BaseFields";
import { ChoiceFields } from "./ChoiceFields";
import { FlowOptions } from "./FlowOptions";
import { MoreOptions } from "./MoreOptions";
import { PayloadFields } from "./PayloadFields";
import { PlanField } from "./PlanField";
import { PriorityField } from "./PriorityField";
import { askUnverified } from "./useUnverified";

const lastProject = remembered("last-project", String);
/** The fields that a flow is about. Its others are among the further options. */
const UP_FRONT: Partial<Record<Flow, string[]>> = { bug: ["severity"], goal: ["done_when"] };

/** Needs at least one project. */
export function NewTaskForm({ onAdded }: { onAdded?: () => void }) {
  const projects = useProjects().data ?? [];
  const last = useStore(lastProject);
  const projectId = (projects.find(({ id }) => id === last) ?? projects[0])?.id ?? "";
  const { data: project } = useProject(projectId);
  const [flow, setFlow] = useState<Flow>("quick");
  const [agent, setAgent] = useState("");
  // Agreeing to land in one project says nothing of another.
  const [landsIn, setLandsIn] = useState<string>();
  const [confirmation, confirm] = useConfirm();
  const shape = useFlowShape(flow);
  const upFront = UP_FRONT[flow] ?? [];
  const add = useAddTask();
  const images = usePickedImages("new task");
  const navigate = useNavigate();

  async function submit(fields: Submission) {
    const { text, checked } = fields;
    const start = checked("start");
    const task: TaskDetail = await add.mutateAsync({
      project: projectId,
      title: text("title"),
      body: text("body"),
      flow,
      payload: readPayload(fields),
      priority: (text("priority") as TaskDetail["priority"]) || null,
      ...readPlacement(fields),
      agent: agent || null,
      ...readChoices(fields),
      land_when_done: checked("land"),
      start,
      images: images.files,
    });
    images.clear();
    onAdded?.();
    if (start) await navigate({ to: "/tasks/$taskId", params: { taskId: task.id } });
    else toast("Added to the backlog.");
  }

  return (
    // The failure is shown below, from the mutation's own state.
    <Form
      draft="new task"
      {...images.receiver}
      onSubmit={(fields) => void submit(fields).catch(() => undefined)}
    >
      <TextField label="Title" name="title" maxLength={1000} autoComplete="off" required />
      <TextArea label="Details" name="body" rows={4} placeholder={FLOWS[flow].asks} />
      <ImagePicker images={images} />
      <div className="field-row">
        <SelectField
          label="Project"
          value={projectId}
          onChange={({ target }) => lastProject.set(target.value)}
        >
          <ProjectOptions />
        </SelectField>
        <SelectField
          label="Flow"
          value={flow}
          onChange={({ target }) => setFlow(target.value as Flow)}
        >
          <FlowOptions />
        </SelectField>
        <SelectField label="Agent" value={agent} onChange={({ target }) => setAgent(target.value)}>
          <option value="">{project?.agent ?? "The default"}</option>
          <AgentOptions />
        </SelectField>
      </div>
      {flow !== "quick" && (
        <p className="faint">
          {FLOWS[flow].use}: {shape?.phases.join(" → ")}
        </p>
      )}
      <PayloadFields names={upFront} />
      <MoreOptions>
        {/* A bug's severity sets its priority. */}
        {flow !== "bug" && <PriorityField />}
        <BaseFields projectId={projectId} />
        <PayloadFields names={shape?.fields.filter((name) => !upFront.includes(name)) ?? []} />
        <ChoiceFields flow={flow} agent={agent || project?.agent} />
      </MoreOptions>
      <PlanField agent={agent || project?.agent} />
      <Checkbox
        name="land"
        disabled={!project}
        checked={landsIn === projectId}
        onChange={({ target }) => {
          if (!target.checked) setLandsIn(undefined);
          else if (project?.verify) setLandsIn(projectId);
          else confirm(askUnverified(() => setLandsIn(projectId)));
        }}
        label="Land it when it is done"
        hint={
          project?.verify ? (
            <>
              Only if <code>{project.verify}</code> passes.
            </>
          ) : (
            "This project has no verify command, so nothing would check the work first."
          )
        }
      />
      <ProjectAlerts id={projectId} />
      <ErrorNotice error={add.error} />
      <div className="form-actions reversed">
        <Button type="submit" name="start" variant="primary" busy={add.isPending}>
          Add and start
        </Button>
        <Button type="submit" busy={add.isPending}>
          Add to backlog
        </Button>
      </div>
      {confirmation}
    </Form>
  );
}
