import { Check, Play } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { useApprove, type TaskDetail } from "../model/api";

export function Approval({ task }: { task: TaskDetail }) {
  const approve = useApprove(task);
  if (task.approved || task.deleted_at || task.stage !== "backlog") return null;
  return (
    <section className="card padded stack call" data-tone="attention" aria-label="Approval">
      <p className="prose">
        No agent gets this task until you approve it. Read it first: it was written or edited by
        someone who may not approve tasks.
      </p>
      <div className="cluster">
        <Button
          variant="primary"
          icon={Play}
          busy={approve.isPending}
          onClick={() => approve.mutate({ start: true })}
        >
          Approve and start
        </Button>
        <Button icon={Check} onClick={() => approve.mutate({ start: false })}>
          Approve
        </Button>
      </div>
    </section>
  );
}
