import { useState } from "react";
import { useProject } from "@/features/base/projects/model/api";
import type { TaskDetail } from "@/features/work/tasks/model/api";
import { UNVERIFIED } from "@/features/work/tasks/ui/useUnverified";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useLandTasks, usePolicy, type Policy } from "../model/api";
import { MessageField, PullFields, readWording, useWording } from "./CommitMessage";
import { LandingFields, readLandingChoice } from "./LandingFields";

export function LandDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }) {
  const land = useLandTasks();
  const [destination, setDestination] = useState<Policy["destination"]>();
  const project = useProject(task.project_id).data;
  const wording = useWording(task.id).data;
  const isUntested = !!project && !project.verify && !task.verify;
  return (
    <Dialog
      title="Land this task"
      description={
        isUntested
          ? UNVERIFIED
          : "It is merged with the branch and verified first. If that fails, nothing lands."
      }
      onClose={onClose}
    >
      <Loaded query={usePolicy({ task_id: task.id })}>
        {(policy) => (
          <Form
            draft={`land ${task.id}`}
            onSubmit={(fields) =>
              land.mutate(
                {
                  task_ids: [task.id],
                  target: fields.text("target"),
                  ...readLandingChoice(fields),
                  ...(wording && readWording(wording, fields)),
                },
                { onSuccess: onClose },
              )
            }
          >
            <TextField
              label="Onto the branch"
              name="target"
              mono
              required
              defaultValue={(policy.auto === "branch" ? policy.branch : task.base_branch) ?? ""}
            />
            <LandingFields usual={policy} onDestination={setDestination} />
            {wording &&
              ((destination ?? policy.destination) === "pull-request" ? (
                <PullFields wording={wording} />
              ) : (
                <MessageField wording={wording} />
              ))}
            <div className="form-actions">
              <Button type="submit" variant="primary" busy={land.isPending} disabled={!project}>
                {(destination ?? policy.destination) === "pull-request"
                  ? "Open a pull request"
                  : isUntested
                    ? "Land unverified"
                    : "Land"}
              </Button>
            </div>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}
