import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import type { Flow } from "@/features/work/tasks/model/flows";
import { FlowOptions } from "@/features/work/tasks/ui/FlowOptions";
import { ownZone } from "@/shared/lib/time";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { useSaveCronJob, type CronJob } from "../model/api";

export function CronDialog({ job, onClose }: { job?: CronJob; onClose: () => void }) {
  const save = useSaveCronJob(job?.id);

  function submit({ text, checked }: Submission) {
    const fields = {
      project: text("project"),
      title: text("title"),
      body: text("body"),
      schedule: text("schedule"),
      timezone: text("timezone"),
      flow: text("flow") as Flow,
      land: checked("land"),
    };
    save.mutate({ ...fields, ...readChoice(text) }, { onSuccess: onClose });
  }

  return (
    <FormDialog
      draft={`cron job ${job?.id}`}
      title={job ? "Edit cron job" : "New cron job"}
      description="Each time it is due, it starts a task with this text."
      onClose={onClose}
      verb="Save"
      request={save}
      onSubmit={submit}
    >
      <TextField label="Title" name="title" defaultValue={job?.title} required />
      <TextArea label="Details" name="body" rows={3} defaultValue={job?.body} />
      <div className="field-row wordy">
        <TextField
          mono
          label="When"
          name="schedule"
          placeholder="02:30, or 30 2 * * 1-5"
          defaultValue={job?.schedule}
          required
        />
        <TextField
          label="Time zone"
          name="timezone"
          list="time-zones"
          defaultValue={job?.timezone ?? ownZone()}
          required
        />
        <datalist id="time-zones">
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </div>
      <div className="field-row">
        <SelectField label="Project" name="project" defaultValue={job?.project_id} disabled={!!job}>
          <ProjectOptions />
        </SelectField>
        <SelectField label="Flow" name="flow" defaultValue={job?.flow}>
          <FlowOptions />
        </SelectField>
      </div>
      <AgentChoice current={job} usual="The default" />
      <Checkbox
        name="land"
        label="Land each task when it is done"
        hint="Only if the project’s verify command passes."
        defaultChecked={job?.land}
      />
    </FormDialog>
  );
}
