import { toast } from "sonner";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { Button } from "@/shared/ui/Button";
import { Checkbox } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { useReviewer } from "../model/reviews";

export function ReviewerForm({ projectId }: { projectId: string }) {
  const { reviewer, change } = useReviewer(projectId);
  return (
    <Loaded query={reviewer}>
      {(current) => (
        <Form
          draft={null}
          aria-label="Review by another agent"
          onSubmit={({ text, checked }) =>
            change.mutate(
              { enabled: checked("enabled"), ...readChoice(text) },
              { onSuccess: () => toast("Saved.") },
            )
          }
        >
          <Checkbox
            name="enabled"
            label="Review each task when it is first finished"
            hint="The findings become draft comments. They do not hold up a landing."
            defaultChecked={current.enabled}
          />
          <AgentChoice current={current} usual="Another CLI" />
          <div className="form-actions">
            <Button type="submit" busy={change.isPending}>
              Save the reviewer
            </Button>
          </div>
        </Form>
      )}
    </Loaded>
  );
}
