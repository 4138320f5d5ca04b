import { Link } from "@tanstack/react-router";
import { GitMerge } from "lucide-react";
import { useState } from "react";
import type { Task } from "@/features/work/tasks/model/api";
import { Button } from "@/shared/ui/Button";
import { Empty } from "@/shared/ui/states";
import { useCrew } from "../model/api";
import { WrapUpDialog } from "./dialogs";
import { StartButton } from "./SpecialistMenu";

/** Nobody, for a task that is not its specialist's latest. */
function useSpecialistOf({ id, project_id }: Task) {
  return useCrew(project_id).data?.specialists.find(({ task_id }) => task_id === id);
}

export function SpecialistLink({ task }: { task: Task }) {
  const who = useSpecialistOf(task)?.prefix;
  return (
    <Link to="/crew" search={{ project: task.project_id, tab: "terminals", who }} className="link">
      {who ? `The crew’s ${who}` : "A specialist’s earlier work"}
    </Link>
  );
}

export function SpecialistButtons({ task }: { task: Task }) {
  const specialist = useSpecialistOf(task);
  const [isAsking, setAsking] = useState(false);
  if (!specialist?.branch) return null;
  return (
    <>
      <StartButton specialist={specialist} />
      <Button
        variant="primary"
        icon={GitMerge}
        busy={specialist.wrapping_up}
        onClick={() => setAsking(true)}
      >
        {specialist.wrapping_up ? "Wrapping up" : "Wrap up"}
      </Button>
      {isAsking && <WrapUpDialog specialist={specialist} onClose={() => setAsking(false)} />}
    </>
  );
}

/** In place of the terminal and the changes that a given task does not have. */
export function WithSpecialist({ task, who }: { task: Task; who: string }) {
  return (
    <Empty
      title={task.stage === "done" ? `Done by ${who}` : `With ${who}`}
      action={
        <Link
          to="/crew"
          search={{ project: task.project_id, tab: "terminals", who }}
          className="button"
        >
          Go to {who}
        </Link>
      }
    >
      Its work is on that specialist’s branch, and lands with its wrap-up.
    </Empty>
  );
}
