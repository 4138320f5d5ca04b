import { Button } from "@/shared/ui/Button";
import { Notice } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useTaskAction, type Task } from "../model/api";
import { allows } from "../model/status";
import "./tasks.css";

/** What keeps a task from finishing or landing, and the button that lets it through. */
export function Held({ task }: { task: Task }) {
  const act = useTaskAction(task.id);
  const allow = allows(task, "allow") && (
    <Button busy={act.isPending} onClick={() => act.mutate("allow")}>
      Allow and continue
    </Button>
  );
  return (
    <Notice tone="attention" action={allow}>
      <ul className="held stack tight" aria-label="Held back" tabIndex={0}>
        {task.held.map((reason) => (
          <li key={reason}>
            <Ticks text={reason} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
