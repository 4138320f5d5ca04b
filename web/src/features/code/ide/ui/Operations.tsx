import { Link } from "@tanstack/react-router";
import { Bot } from "lucide-react";
import { MINUTE, useNow } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Explanation } from "@/shared/ui/Explanation";
import { Badge, type Look } from "@/shared/ui/status";
import { useOperations, useOperationAction, type Operation } from "../model/api";

const LOOKS: Record<Operation["state"], Look> = {
  running: { label: "Running", tone: "working" },
  conflict: { label: "Conflict", tone: "attention" },
  resolving: { label: "With an agent", tone: "working" },
  blocked: { label: "Blocked", tone: "attention" },
  done: { label: "Done", tone: "complete" },
  failed: { label: "Failed", tone: "failed" },
  aborted: { label: "Aborted", tone: "quiet" },
};
const isOpen = ({ state }: Operation) => !["done", "failed", "aborted"].includes(state);

/** Open operations, and the latest one for a while, stand above the folded rest. */
export function Operations({ project }: { project: string }) {
  const all = useOperations(project).data ?? [];
  const now = useNow();
  const prominent = all.filter(
    (each, index) =>
      isOpen(each) || (index === 0 && now - Date.parse(each.created_at) < 10 * MINUTE),
  );
  const earlier = all.filter((each) => !prominent.includes(each));
  return (
    <>
      {prominent.length > 0 && <List operations={prominent} />}
      {earlier.length > 0 && (
        <details className="earlier-operations">
          <summary>Earlier operations</summary>
          <List operations={earlier} />
        </details>
      )}
    </>
  );
}

function List({ operations }: { operations: Operation[] }) {
  return (
    <ul className="card rows" aria-label="Git operations">
      {operations.map((operation) => (
        <Item key={operation.id} operation={operation} />
      ))}
    </ul>
  );
}

function Item({ operation }: { operation: Operation }) {
  const { id, title, state, reason, worktree, worktree_id, run_id, copy_ref } = operation;
  const control = useOperationAction(id);
  const does = (action: "resolve" | "continue" | "abort") => ({
    busy: control.isPending,
    onClick: () => control.mutate(action),
  });
  return (
    <li className="operation stack tight">
      <div className="cluster">
        <h3 className="grow prose">{title}</h3>
        <Badge {...LOOKS[state]} />
      </div>
      {reason && <Explanation text={reason} />}
      {state === "conflict" && (
        <p className="faint">
          To do it yourself, resolve and <code>git add</code> the files in <code>{worktree}</code>,
          then continue.
        </p>
      )}
      {state === "done" && copy_ref && (
        <p className="faint">
          The branch as it was: <code>{copy_ref}</code>
        </p>
      )}
      {isOpen(operation) && state !== "running" && (
        <div className="cluster">
          {state === "conflict" && (
            <Button variant="primary" icon={Bot} {...does("resolve")}>
              Hand to an agent
            </Button>
          )}
          {state !== "resolving" && <Button {...does("continue")}>Continue</Button>}
          {run_id && (
            <Link to="/runs/$runId" params={{ runId: run_id }} className="button">
              Open its run
            </Link>
          )}
          {worktree_id && (
            <Link
              to="/code"
              search={{ project: operation.project_id, worktree: worktree_id, changes: true }}
              className="button"
            >
              See the files
            </Link>
          )}
          <Button variant="quiet" {...does("abort")}>
            Abort
          </Button>
        </div>
      )}
    </li>
  );
}
