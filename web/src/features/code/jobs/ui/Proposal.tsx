import { Link } from "@tanstack/react-router";
import { FlowBadge } from "@/features/work/tasks/ui/FlowBadge";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useBreakdown } from "../model/api";

export function Proposal({ id }: { id: string }) {
  const breakdown = useBreakdown(id);
  const accept = useAction("post", "/api/tasks/{task_id}/breakdown", { path: { task_id: id } });
  const again = { onError: () => void breakdown.refetch() };
  return (
    <section className="card padded stack" aria-label="Proposed tasks">
      <h2>Proposed tasks</h2>
      <Loaded query={breakdown}>
        {({ rows, problem, digest }) => {
          const fresh = rows.filter(({ action }) => action === "add").length;
          return (
            <>
              {problem && (
                <Notice tone="failed">{`${problem} Tell its agent, in the terminal.`}</Notice>
              )}
              <ol className="proposal">
                {rows.map((row) => (
                  <li key={row.line}>
                    {row.task_id ? (
                      <Link to="/tasks/$taskId" params={{ taskId: row.task_id }} className="link">
                        {row.title}
                      </Link>
                    ) : (
                      <strong>{row.title}</strong>
                    )}
                    {row.action === "add" && (
                      <>
                        <p className="meta">
                          <FlowBadge flow={row.flow} />
                          {row.priority !== "medium" && <span>{row.priority} priority</span>}
                          {row.after.length > 0 && <span>after {row.after.join(", ")}</span>}
                        </p>
                        <p className="prose faint">{row.body}</p>
                      </>
                    )}
                    {row.action === "refuse" && <p className="faint">{row.note}</p>}
                  </li>
                ))}
              </ol>
              {!problem && fresh === 0 && <p className="faint">The project has all of them.</p>}
              {!problem && fresh > 0 && (
                <Button
                  variant="primary"
                  busy={accept.isPending}
                  onClick={() => accept.mutate({ digest: digest! }, again)}
                >
                  Add {plural(fresh, "task")} to the backlog
                </Button>
              )}
            </>
          );
        }}
      </Loaded>
    </section>
  );
}
