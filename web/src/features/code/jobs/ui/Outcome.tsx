import type { Task } from "@/features/work/tasks/model/api";
import { usePrds } from "../model/api";
import { AuditPanel } from "./AuditPanel";
import { Proposal } from "./Proposal";
import { PrdRow } from "./PrdRow";

/** What can follow from a job or an audit that is done. */
export function Outcome({ task }: { task: Task }) {
  if (task.attempt_of) return null;
  if (task.flow === "audit") return <AuditPanel id={task.id} />;
  if (task.flow === "breakdown") return <Proposal id={task.id} />;
  return task.flow === "prd" && <WrittenPrd task={task} />;
}

function WrittenPrd({ task }: { task: Task }) {
  const prd = usePrds(task.project_id).data?.find(({ job_id }) => job_id === task.id);
  return (
    prd && (
      <ul className="card">
        <PrdRow prd={prd} />
      </ul>
    )
  );
}
