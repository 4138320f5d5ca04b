import { useNavigate } from "@tanstack/react-router";
import { AreaSwitches } from "@/features/base/areas/ui/AreaSwitches";
import { useProjects } from "@/features/base/projects/model/api";
import { AddProjectForm } from "@/features/base/projects/ui/AddProjectForm";
import { NewTerminalDialog } from "@/features/runs/runs/ui/NewTerminalDialog";
import { NewTaskForm } from "@/features/work/tasks/ui/NewTaskForm";
import { openDialog } from "@/pages/dialogs";
import { useStore } from "@/shared/lib/store";
import { Dialog } from "@/shared/ui/Dialog";
import { Palette } from "./Palette";
import { UnsentText } from "./UnsentText";

const close = () => openDialog.set(undefined);

export function Dialogs() {
  const wanted = useStore(openDialog);
  const projects = useProjects().data;
  const navigate = useNavigate();
  if (wanted === undefined) return null;
  if (wanted === "palette") return <Palette onClose={close} />;
  if (wanted === "areas") {
    return (
      <Dialog title="Areas" description="What the menus show besides tasks." onClose={close}>
        <AreaSwitches />
      </Dialog>
    );
  }
  if (wanted === "unsent") {
    return (
      <Dialog
        title="Unsent text"
        description="It comes back in its form. If that has gone, copy it from here."
        onClose={close}
      >
        <UnsentText />
      </Dialog>
    );
  }
  if (!projects) return null;
  // A task or a terminal needs a project. Once there is one, the wanted dialog follows.
  if (wanted === "project" || projects.length === 0) {
    return (
      <Dialog
        title="New project"
        description="A git repository for agents to work on."
        onClose={close}
      >
        <AddProjectForm
          onAdded={({ id }) => {
            if (wanted !== "project") return;
            close();
            void navigate({ to: "/projects/$projectId", params: { projectId: id } });
          }}
        />
      </Dialog>
    );
  }
  if (wanted === "terminal") return <NewTerminalDialog onClose={close} />;
  return (
    <Dialog
      title="New task"
      description="It gets a branch and a worktree of its own."
      onClose={close}
    >
      <NewTaskForm onAdded={close} />
    </Dialog>
  );
}
