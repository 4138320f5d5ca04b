import { Link } from "@tanstack/react-router";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useWorktrees, useWorktreeStats, type Worktree } from "../model/api";
import { useSelection } from "../model/useSelection";
import { DeleteWorktreesDialog, nameOf } from "./DeleteWorktreesDialog";
import "./code.css";

export function Worktrees({ project }: { project: string }) {
  const query = useWorktrees(project);
  const stats = useWorktreeStats(project);
  const [deleting, setDeleting] = useState<Worktree[]>();
  const rows = query.data ?? [];
  const pathsOf = (test: (row: Worktree) => boolean) => rows.filter(test).map(({ path }) => path);
  const { chosen, choose, box } = useSelection(pathsOf((row) => row.deletable));
  const orphans = pathsOf((row) => row.orphan);

  function describe(path: string): string {
    const { changed_files, commits_at_risk } = stats.data?.find((each) => each.path === path) ?? {};
    if (typeof changed_files !== "number")
      return stats.isFetching ? "counting…" : "changes unknown";
    const files = changed_files ? plural(changed_files, "uncommitted file") : "clean";
    return commits_at_risk ? `${files}, ${plural(commits_at_risk, "commit")} only here` : files;
  }

  return (
    <>
      <div className="cluster code-tools">
        <p className="faint grow">Deleting one keeps a snapshot or an archive of it.</p>
        {orphans.length > 0 && (
          <Button onClick={() => choose(orphans)}>Select {plural(orphans.length, "orphan")}</Button>
        )}
        <Button
          icon={Trash2}
          disabled={!chosen.length}
          onClick={() => setDeleting(rows.filter(({ path }) => chosen.includes(path)))}
        >
          Delete {chosen.length || ""} selected
        </Button>
      </div>
      <Loaded query={query}>
        {() => (
          <ul className="card rows" aria-label="Worktrees">
            {rows.map((row) => (
              <li key={row.path} className="row">
                <label className="check">
                  <input type="checkbox" aria-label={nameOf(row)} {...box(row.path)} />
                </label>
                <div className="grow">
                  <h3 className="prose">{nameOf(row)}</h3>
                  <p className="meta">
                    {row.branch && <code>{row.branch}</code>}
                    <span>{describe(row.path)}</span>
                    {row.run_id && (
                      <span>
                        <RunLink runId={row.run_id} taskId={row.task_id} className="link">
                          {row.task_id ? "its task" : "its run"}
                        </RunLink>
                      </span>
                    )}
                    {row.id && (
                      <span>
                        <Link to="/code" search={{ project, worktree: row.id }} className="link">
                          files
                        </Link>
                      </span>
                    )}
                  </p>
                  <p className="meta">{row.path}</p>
                </div>
                {row.orphan && <Badge label="Orphan" tone="attention" />}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {deleting && (
        <DeleteWorktreesDialog
          project={project}
          rows={deleting}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </>
  );
}
