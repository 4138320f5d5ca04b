import { useNavigate } from "@tanstack/react-router";
import {
  ArrowRightLeft,
  Ban,
  Check,
  GitBranch,
  GitMerge,
  Network,
  Pause,
  Pencil,
  Play,
  RefreshCw,
  ScrollText,
  SlidersHorizontal,
  Square,
  StepBack,
  Trash2,
  Undo2,
  Users,
  Workflow,
} from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { useIsLoaded } from "@/features/base/areas/model/api";
import { useCrew } from "@/features/crew/model/api";
import { GiveDialog } from "@/features/crew/ui/dialogs";
import { useMachines } from "@/features/fleet/machines/model/api";
import { MoveDialog } from "@/features/fleet/machines/ui/MoveDialog";
import { useRunAction } from "@/features/runs/runs/model/api";
import { hasProcess } from "@/features/runs/runs/model/status";
import { PromptDialog } from "@/features/runs/runs/ui/PromptButton";
import { Menu } from "@/shared/ui/Menu";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useChangeTask, useTaskAction, useUpdateTask, type TaskDetail } from "../model/api";
import { allows, earlierStages, isSpecialistTask } from "../model/status";
import { EditTaskDialog } from "./EditTaskDialog";
import { FlowDialog } from "./FlowDialog";
import { HandOverDialog } from "./HandOverDialog";
import { MarkDoneDialog } from "./MarkDoneDialog";
import { MoveBackDialog } from "./MoveBackDialog";
import { MoveBaseDialog } from "./MoveBaseDialog";
import { RenameDialog } from "./RenameDialog";
import { StartDialog } from "./StartDialog";
import { useUnverified } from "./useUnverified";

export function TaskMenu({ task }: { task: TaskDetail }) {
  const act = useTaskAction(task.id);
  const actOnRun = useRunAction();
  const change = useChangeTask(task.id);
  const update = useUpdateTask(task.id);
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const [dialog, setDialog] = useState<
    | "start"
    | "edit"
    | "rename"
    | "base"
    | "flow"
    | "move back"
    | "hand over"
    | "told"
    | "give"
    | "move"
    | "done"
  >();
  const unverified = useUnverified();
  const landWhenDone = (land_when_done: boolean) => change.mutate({ land_when_done });
  const close = () => setDialog(undefined);

  const run = task.run && hasProcess(task.run) ? task.run : undefined;
  const open = task.stage !== "done" && task.stage !== "cancelled";
  const specialists = useCrew(task.project_id, useIsLoaded("crew")).data?.specialists ?? [];
  const candidates = specialists.filter(({ project_id }) => project_id === task.project_id);
  // A specialist's work lands with its wrap-up.
  const isCrews = isSpecialistTask(task) || !!task.specialist;
  const hasMachines = (useMachines().data?.length ?? 0) > 1;
  const isOver = task.stage === "cancelled" || task.landing?.state === "landed";
  const isHere = !task.machine;
  const stopsRun = run || task.result?.live ? "Its agent is stopped. " : "";
  return (
    <>
      <Menu
        label="More actions"
        items={[
          allows(task, "start") &&
            !task.started_at && {
              label: "Start with options",
              icon: SlidersHorizontal,
              act: () => setDialog("start"),
            },
          task.stage === "backlog" &&
            allows(task, "start") &&
            !task.plan_first &&
            !task.branch &&
            !task.attempts &&
            candidates.length > 0 && {
              label: "Give to a specialist",
              icon: Users,
              act: () => setDialog("give"),
            },
          allows(task, "edit") && { label: "Edit", icon: Pencil, act: () => setDialog("edit") },
          !!task.started_at && { label: "Rename", icon: Pencil, act: () => setDialog("rename") },
          (!task.started_at || task.flow === "feature" || task.flow === "help") && {
            label: "Change flow",
            icon: Workflow,
            act: () => setDialog("flow"),
          },
          allows(task, "update") && {
            label: "Update from its base",
            icon: RefreshCw,
            act: () => update.mutate({}),
          },
          allows(task, "update") && {
            label: "Move to another base",
            icon: GitBranch,
            act: () => setDialog("base"),
          },
          earlierStages(task).length > 0 && {
            label: "Move back",
            icon: StepBack,
            act: () => setDialog("move back"),
          },
          hasMachines &&
            !!task.started_at &&
            !isOver &&
            !isCrews && {
              label: "Move to another machine",
              icon: Network,
              act: () => setDialog("move"),
            },
          open &&
            isHere &&
            !isCrews && {
              label: task.land_when_done ? "Do not land when done" : "Land when done",
              icon: GitMerge,
              act: () =>
                task.land_when_done
                  ? landWhenDone(false)
                  : unverified.guard([task], () => landWhenDone(true)),
            },
          !!run && {
            label: "Pause",
            icon: Pause,
            act: () => {
              toast("Pausing, once the agent has written its checkpoint.");
              actOnRun.mutate({ run, action: "pause" });
            },
          },
          allows(task, "hand_over") && {
            label: "Hand over to another agent",
            icon: ArrowRightLeft,
            act: () => setDialog("hand over"),
          },
          !!run && {
            label: "Stop the agent",
            icon: Square,
            act: () => actOnRun.mutate({ run, action: "stop" }),
          },
          !!task.run && {
            label: "What it was told",
            icon: ScrollText,
            act: () => setDialog("told"),
          },
          allows(task, "withdraw") && {
            label: task.landing?.repairing
              ? "Do not land after the repair"
              : "Take out of the merge queue",
            icon: Undo2,
            act: () => act.mutate("withdraw"),
          },
          allows(task, "reopen") && {
            label: "Reopen and start",
            icon: Play,
            act: () => act.mutate("start"),
          },
          allows(task, "mark_done") && {
            label: "Mark done",
            icon: Check,
            act: () => setDialog("done"),
          },
          allows(task, "cancel") && {
            label: "Cancel task",
            icon: Ban,
            danger: true,
            act: () =>
              confirm({
                title: "Cancel this task?",
                impact: `${stopsRun}Nothing of it lands. Its branch and snapshots are kept, and you can reopen it.`,
                verb: "Cancel task",
                act: () => act.mutate("cancel"),
              }),
          },
          {
            label: "Delete",
            icon: Trash2,
            danger: true,
            act: () =>
              confirm({
                title: "Delete this task?",
                impact: `${stopsRun}Its worktree is removed after a last snapshot. You can restore it from the deleted tasks.`,
                verb: "Delete",
                // Leave first, or this page would ask for a task that is gone.
                act: () => void navigate({ to: "/tasks" }).then(() => act.mutate("delete")),
              }),
          },
        ]}
      />
      {confirmation}
      {unverified.question}
      {dialog === "start" && <StartDialog task={task} onClose={close} />}
      {dialog === "rename" && <RenameDialog task={task} onClose={close} />}
      {dialog === "base" && <MoveBaseDialog task={task} onClose={close} />}
      {dialog === "flow" && <FlowDialog task={task} onClose={close} />}
      {dialog === "move back" && <MoveBackDialog task={task} onClose={close} />}
      {dialog === "told" && task.run && (
        <PromptDialog runId={task.run.id} launchId={task.run.launch_id} onClose={close} />
      )}
      {dialog === "give" && <GiveDialog taskId={task.id} candidates={candidates} onClose={close} />}
      {dialog === "move" && <MoveDialog task={task} onClose={close} />}
      {dialog === "done" && <MarkDoneDialog task={task} onClose={close} />}
      {dialog === "edit" && <EditTaskDialog task={task} onClose={close} />}
      {dialog === "hand over" && <HandOverDialog task={task} onClose={close} />}
    </>
  );
}
