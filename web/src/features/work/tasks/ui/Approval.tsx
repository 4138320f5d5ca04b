import { Check, Play } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { useApprove, type TaskDetail } from "../model/api";
import { allows } from "../model/status";

/** With `onRead`, its text is not on the screen, so it cannot be approved from here. */
export function Approval({ task, onRead }: { task: TaskDetail; onRead?: () => void }) {
  const approve = useApprove(task);
  // One that has started was moved here, or edited from another machine.
  const isOpen = task.stage !== "cancelled" && (task.stage !== "done" || !task.landing);
  const matters = task.started_at ? isOpen : task.stage === "backlog";
  if (task.approved || task.deleted_at || task.machine || !matters) return null;
  return (
    <section className="card padded stack call" data-tone="attention" aria-label="Approval">
      <p className="prose">
        No agent gets this task until you approve it. Read it first: it was written or edited on
        another machine, or by someone who may not approve tasks.
      </p>
      <div className="cluster">
        {onRead ? (
          <Button onClick={onRead}>Read it</Button>
        ) : (
          <>
            {!task.started_at && allows(task, "start") && (
              <Button
                variant="primary"
                icon={Play}
                busy={approve.isPending}
                onClick={() => approve.mutate({ start: true })}
              >
                Approve and start
              </Button>
            )}
            <Button icon={Check} onClick={() => approve.mutate({ start: false })}>
              Approve
            </Button>
          </>
        )}
      </div>
    </section>
  );
}
