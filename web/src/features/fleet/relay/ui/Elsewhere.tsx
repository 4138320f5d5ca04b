import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { Empty } from "@/shared/ui/states";
import { usePresence } from "../model/api";

/** In place of the terminal of a task that another machine has. */
export function Elsewhere({ machine, taskId }: { machine: string; taskId: string }) {
  const there = usePresence().data?.find((each) => each.machine === machine);
  const run = there?.runs.find(({ task_id }) => task_id === taskId);
  if (!there || !run) return <Empty title={`On ${machine}`}>Its runs are kept there.</Empty>;
  if (there.granted.length === 0) {
    return (
      <Empty title={`On ${machine}`}>
        To open its terminal from here, allow this machine on the Machines page of {machine}.
      </Empty>
    );
  }
  const open = (
    <RunLink runId={run.id} taskId={taskId} machine={machine} className="button primary">
      Open its terminal
    </RunLink>
  );
  return <Empty title={`On ${machine}`} action={open} />;
}
