import { useState } from "react";
import type { Task } from "@/features/tasks/model/api";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useLandTasks, usePolicy, type Policy } from "../model/api";
import { MannerFields, readManner } from "./MannerFields";

export function LandDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const land = useLandTasks();
  const [destination, setDestination] = useState<Policy["destination"]>();
  return (
    <Dialog
      title="Land this task"
      description="It is merged with the branch and verified first. Nothing goes further if that fails."
      onClose={onClose}
    >
      <Loaded query={usePolicy({ task_id: task.id })}>
        {(policy) => (
          <Form
            draft={`land ${task.id}`}
            onSubmit={(fields) =>
              land.mutate(
                { task_ids: [task.id], target: fields.text("target"), ...readManner(fields) },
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
            <MannerFields usual={policy} onDestination={setDestination} />
            <div className="form-actions">
              <Button type="submit" variant="primary" busy={land.isPending}>
                {(destination ?? policy.destination) === "pull-request"
                  ? "Open a pull request"
                  : "Land"}
              </Button>
            </div>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}
