import { Undo2, Wrench } from "lucide-react";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useLandingAction, type Landing } from "../model/api";
import { targetOf } from "../model/words";

export function RepairButtons({ taskId }: { taskId: string }) {
  const repair = useAction("post", "/api/tasks/{task_id}/repair", { path: { task_id: taskId } });
  return (
    <>
      <Button icon={Wrench} busy={repair.isPending} onClick={() => repair.mutate({ by: "agent" })}>
        Send back to its agent
      </Button>
      <Button busy={repair.isPending} onClick={() => repair.mutate({ by: "conflict-run" })}>
        Fix in a fresh run
      </Button>
    </>
  );
}

/** Withdraw one that is on its way; revert one that has arrived. */
export function UndoButton({ landing }: { landing: Landing }) {
  const act = useLandingAction(landing.id);
  const [confirmation, confirm] = useConfirm();
  if (landing.actions.includes("withdraw")) {
    return (
      <Button busy={act.isPending} onClick={() => act.mutate("withdraw")}>
        Withdraw
      </Button>
    );
  }
  if (!landing.actions.includes("revert")) return null;
  return (
    <>
      <Button
        icon={Undo2}
        busy={act.isPending}
        onClick={() =>
          confirm({
            title: `Revert “${landing.title}”?`,
            impact: `A new commit takes its changes off ${targetOf(landing)}, if verify passes without them. Landing the task again brings them back.`,
            verb: "Revert",
            act: () => act.mutate("revert"),
          })
        }
      >
        Revert
      </Button>
      {confirmation}
    </>
  );
}
