import type { Schemas } from "@/shared/api/client";
import { Button } from "@/shared/ui/Button";
import { Badge } from "@/shared/ui/status";

export interface Outcome {
  name: string;
  deleted: boolean;
  notes: (string | null | undefined)[];
}

export function branchNotes({ deleted, problem, copy_ref }: Schemas["BranchResult"]): string {
  const where = deleted.map((side) => (side === "local" ? "here" : "on origin")).join(" and ");
  return [where && `Deleted ${where}.`, problem, copy_ref && `Its commits are at ${copy_ref}`]
    .filter(Boolean)
    .join(" ");
}

/** What became of each of the things that were to be deleted. */
export function Outcomes({ outcomes, onClose }: { outcomes: Outcome[]; onClose: () => void }) {
  return (
    <>
      <ul className="card rows">
        {outcomes.map(({ name, deleted, notes }) => (
          <li key={name} className="row">
            <div className="grow">
              <p className="prose">{name}</p>
              <p className="faint prose">{notes.filter(Boolean).join("\n")}</p>
            </div>
            {deleted ? (
              <Badge label="Deleted" tone="complete" />
            ) : (
              <Badge label="Kept" tone="attention" />
            )}
          </li>
        ))}
      </ul>
      <div className="form-actions">
        <Button autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  );
}
