import { useProjects } from "@/features/base/projects/model/api";
import { Checkbox } from "@/shared/ui/fields";
import { useChangeTask, type TaskDetail } from "../model/api";

export function Readings({ task }: { task: TaskDetail }) {
  const change = useChangeTask(task.id);
  const others = useProjects().data?.filter(({ id }) => id !== task.project_id) ?? [];
  if (others.length === 0) return null;
  const reads = (change.isPending && change.variables.reads) || task.reads;
  const toggle = (id: string) =>
    change.mutate({
      reads: reads.includes(id) ? reads.filter((each) => each !== id) : [...reads, id],
    });
  return (
    <details className="card padded" open={task.reads.length > 0 || undefined}>
      <summary>Other projects to read</summary>
      <p className="faint">From its next launch, its agent has a copy of their committed files.</p>
      {others.map(({ id, name }) => (
        <Checkbox key={id} label={name} checked={reads.includes(id)} onChange={() => toggle(id)} />
      ))}
    </details>
  );
}
