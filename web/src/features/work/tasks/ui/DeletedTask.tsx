import { ArchiveRestore } from "lucide-react";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { useTaskAction, type Task } from "../model/api";

export function DeletedTask({ task, deletedAt }: { task: Task; deletedAt: string }) {
  const act = useTaskAction(task.id);
  const restore = (
    <Button
      variant="primary"
      icon={ArchiveRestore}
      busy={act.isPending}
      onClick={() => act.mutate("restore")}
    >
      Restore
    </Button>
  );
  return (
    <>
      <header className="workspace-header">
        <h1>{task.title}</h1>
      </header>
      <div className="workspace-view">
        <Empty title="This task was deleted" action={restore}>
          That was <Ago time={deletedAt} />. It comes back with its branch, its snapshots and the
          tasks that came after it.
        </Empty>
      </div>
    </>
  );
}
