import { Link } from "@tanstack/react-router";
import { useState } from "react";
import type { Task } from "@/features/work/tasks/model/api";
import { taskLook } from "@/features/work/tasks/model/status";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { SelectField, TextArea, TextField } from "@/shared/ui/fields";
import { Form, type Submission } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { Badge, ErrorNotice } from "@/shared/ui/status";
import { useCleanUp, useEscalate, useEscalation, type Escalation, type Target } from "../model/api";

const TARGETS: Record<Target, { label: string; does: string }> = {
  bug: { label: "Fix a bug", does: "It begins from the report, and skips its own audit." },
  feature: { label: "Build a feature", does: "It begins from the report, and is designed first." },
  prd: { label: "Write a PRD", does: "Its agent is given the report, and brainstorms with you." },
  none: { label: "Do nothing", does: "" },
};

export function AuditPanel({ id }: { id: string }) {
  const [target, setTarget] = useState<Target>();
  const dismiss = useEscalate(id);
  const cleanUp = useCleanUp(id);
  return (
    <section className="card padded stack" aria-label="What follows">
      <h2>What follows</h2>
      <Loaded query={useEscalation(id)}>
        {({ advice, decided_by, follow_ups, clean_up, kept_because, has_report, report }) => (
          <>
            <p className="prose lede">
              {advice
                ? `The advice: ${TARGETS[advice.target].label}. ${advice.reason}`
                : has_report
                  ? "The report gives no advice."
                  : `It ended without its report, ${report}.`}
            </p>
            <div className="cluster">
              {(Object.keys(TARGETS) as Target[])
                .filter((each) => (each === "none" ? !decided_by : has_report))
                .map((each) => (
                  <Button
                    key={each}
                    variant={each === advice?.target && !decided_by ? "primary" : undefined}
                    onClick={() =>
                      each === "none" ? dismiss.mutate({ target: each }) : setTarget(each)
                    }
                  >
                    {TARGETS[each].label}
                  </Button>
                ))}
            </div>
            <ErrorNotice error={dismiss.error} />
            {[...follow_ups, ...(clean_up ? [clean_up] : [])].map((task) => (
              <FollowUp key={task.id} task={task} />
            ))}
            {decided_by && !clean_up && (
              <>
                <p className="faint">
                  {follow_ups.length === 0 && "Nothing follows from it. "}
                  {kept_because
                    ? `No clean-up is due. ${kept_because}`
                    : "The report can go. A task records its findings, then removes it and the links to it."}
                </p>
                {!kept_because && (
                  <Button busy={cleanUp.isPending} onClick={() => cleanUp.mutate({})}>
                    Clean up
                  </Button>
                )}
              </>
            )}
            {target && (
              <EscalateDialog {...{ id, target, advice }} onClose={() => setTarget(undefined)} />
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

function FollowUp({ task }: { task: Task }) {
  return (
    <p className="cluster follow-up">
      <Link to="/tasks/$taskId" params={{ taskId: task.id }} className="link grow">
        {task.title}
      </Link>
      <Badge {...taskLook(task)} />
    </p>
  );
}

interface EscalateProps extends Pick<Escalation, "advice"> {
  id: string;
  target: Target;
  onClose: () => void;
}

function EscalateDialog({ id, target, advice, onClose }: EscalateProps) {
  const escalate = useEscalate(id);
  const prefill = advice?.prefill;
  const submit = ({ text, checked }: Submission) =>
    escalate.mutate(
      {
        target,
        title: text("title"),
        context: text("context"),
        constraints: text("constraints"),
        severity: (text("severity") || null) as "minor" | "major" | "critical" | null,
        start: checked("start"),
      },
      { onSuccess: onClose },
    );
  return (
    <Dialog title={TARGETS[target].label} description={TARGETS[target].does} onClose={onClose}>
      <Form draft={`follow-up ${id} ${target}`} onSubmit={submit}>
        <TextField
          label="Title"
          name="title"
          defaultValue={prefill?.title}
          maxLength={1000}
          required
        />
        <TextArea label="Details" name="context" rows={5} defaultValue={prefill?.context} />
        <TextArea
          label="Constraints"
          name="constraints"
          rows={2}
          defaultValue={prefill?.constraints}
        />
        {target === "bug" && (
          <SelectField label="Severity" name="severity" defaultValue={prefill?.severity ?? "minor"}>
            <option value="minor">Minor</option>
            <option value="major">Major</option>
            <option value="critical">Critical</option>
          </SelectField>
        )}
        <ErrorNotice error={escalate.error} />
        <div className="form-actions reversed">
          <Button type="submit" name="start" variant="primary" busy={escalate.isPending}>
            Add and start
          </Button>
          <Button type="submit" busy={escalate.isPending}>
            Add to backlog
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
