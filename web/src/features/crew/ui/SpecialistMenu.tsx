import { useNavigate } from "@tanstack/react-router";
import {
  Droplet,
  DropletOff,
  FileDiff,
  GitMerge,
  Mail,
  NotebookText,
  Pencil,
  UserMinus,
  UserPlus,
} from "lucide-react";
import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Menu } from "@/shared/ui/Menu";
import { useConfirm } from "@/shared/ui/useConfirm";
import { OVERVIEW, useSpecialistAction, type Crew, type Specialist } from "../model/api";
import { MailDialog } from "./Compose";
import { EditDialog, SpawnDialog, WrapUpDialog } from "./dialogs";

const canStart = ({ state, wrapping_up }: Specialist) => state !== "live" && !wrapping_up;
const startVerb = ({ state }: Specialist) => (state === "dehydrated" ? "Rehydrate" : "Spawn");

export function StartButton({ specialist }: { specialist: Specialist }) {
  const act = useSpecialistAction(specialist);
  return (
    canStart(specialist) && (
      <Button icon={Droplet} busy={act.isPending} onClick={() => act.mutate("rehydrate")}>
        {startVerb(specialist)}
      </Button>
    )
  );
}

export function SpecialistMenu({ crew, specialist }: { crew: Crew; specialist: Specialist }) {
  const act = useSpecialistAction(specialist);
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const [dialog, setDialog] = useState<"mail" | "spawn" | "edit" | "wrap up">();
  const onClose = () => setDialog(undefined);
  const { prefix, project_id: project, task_id: taskId, state, branch, wrapping_up } = specialist;
  return (
    <>
      <Menu
        label={`Actions for ${prefix}`}
        items={[
          { label: "Mail", icon: Mail, act: () => setDialog("mail") },
          canStart(specialist) && {
            label: startVerb(specialist),
            icon: Droplet,
            act: () => act.mutate("rehydrate"),
          },
          state === "live" &&
            !wrapping_up &&
            !specialist.dehydrating && {
              label: "Dehydrate",
              icon: DropletOff,
              act: () => act.mutate("dehydrate"),
            },
          !!taskId && {
            label: "Review its changes",
            icon: FileDiff,
            act: () =>
              void navigate({
                to: "/tasks/$taskId",
                params: { taskId },
                search: { tab: "changes" },
              }),
          },
          !!branch &&
            !wrapping_up && { label: "Wrap up", icon: GitMerge, act: () => setDialog("wrap up") },
          {
            label: "Context document",
            icon: NotebookText,
            act: () =>
              void navigate({ to: "/crew", search: { project, tab: "context", who: prefix } }),
          },
          { label: "Spawn under", icon: UserPlus, act: () => setDialog("spawn") },
          { label: "Edit role and colour", icon: Pencil, act: () => setDialog("edit") },
          prefix !== OVERVIEW && {
            label: "Dismiss",
            icon: UserMinus,
            danger: true,
            act: () =>
              confirm({
                title: `Dismiss ${prefix} from the crew?`,
                impact:
                  "Its agent is stopped and nothing of it lands. Its branch, mail and context document are kept, and its tasks go back to the backlog.",
                verb: "Dismiss",
                act: () => act.mutate("dismiss"),
              }),
          },
        ]}
      />
      {confirmation}
      {dialog === "mail" && <MailDialog crew={crew} to={prefix} onClose={onClose} />}
      {dialog === "spawn" && <SpawnDialog parent={prefix} {...{ crew, project, onClose }} />}
      {dialog === "edit" && <EditDialog {...{ specialist, onClose }} />}
      {dialog === "wrap up" && <WrapUpDialog {...{ specialist, onClose }} />}
    </>
  );
}
