import { Link } from "@tanstack/react-router";
import { GitCompareArrows, Lock, Trash2 } from "lucide-react";
import { useState, type ComponentProps } from "react";
import type { Schemas } from "@/shared/api/client";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import type { Confirmation } from "@/shared/ui/Dialog";
import { Menu } from "@/shared/ui/Menu";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty, Loaded } from "@/shared/ui/states";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useBranches, useDeleteBranch, type Branch } from "../model/api";
import { useSelection } from "../model/useSelection";
import { useCodeView } from "../model/view";
import { CleanBranchesDialog } from "./CleanBranchesDialog";
import { FetchButton } from "./FetchButton";
import "./code.css";

const LOCKS: Record<Schemas["Lock"], string> = {
  current: "current branch",
  base: "base",
  worktree: "in a worktree",
  task: "open task",
  run: "in use by a run",
};
/** As many as one request may delete. */
const MOST_SHOWN = 1000;

const isMerged = ({ local, remote }: Branch) => !!(local?.merged || remote?.merged);

export const branchDeletion = (name: string, remove: (name: string) => void): Confirmation => ({
  title: `Delete ${name}?`,
  impact: "Only the local branch is deleted. If it is not merged, a copy of its commits is kept.",
  verb: "Delete",
  act: () => remove(name),
});

export function Branches({ project }: { project: string }) {
  const [{ base: chosenBase, unmerged }, { change }] = useCodeView();
  const [cleaning, clean] = useState<string[]>();
  const query = useBranches(project, chosenBase);
  const { branches = [], base, has_origin = false } = query.data ?? {};
  const matching = unmerged ? branches : branches.filter(isMerged);
  const isLocked = ({ locks }: Branch) => Number(locks.length > 0);
  const shown = matching.toSorted((a, b) => isLocked(a) - isLocked(b)).slice(0, MOST_SHOWN);
  const free = shown.filter((each) => isMerged(each) && !each.locks.length).map(({ name }) => name);
  const { chosen, choose, box } = useSelection(free);
  const baseBranch = branches.find(({ name }) => name === base);
  return (
    <>
      <div className="cluster code-tools">
        <Segmented
          label="Branches"
          value={unmerged ? "all" : "merged"}
          options={{ merged: "Merged", all: "All" }}
          onChange={(which) => change({ unmerged: which === "all" || undefined })}
        />
        <select
          className="input"
          aria-label="Base"
          value={base ?? ""}
          onChange={({ target }) => change({ base: target.value })}
        >
          {branches.map(({ name }) => (
            <option key={name} value={name}>
              Base: {name}
            </option>
          ))}
        </select>
        {has_origin && <FetchButton project={project} />}
        <span className="grow wide-only" />
        <Button disabled={!free.length} onClick={() => choose(chosen.length ? [] : free)}>
          {chosen.length ? "Select none" : "Select all"}
        </Button>
        <Button icon={Trash2} disabled={!chosen.length} onClick={() => clean(chosen)}>
          Delete {chosen.length || ""} selected
        </Button>
      </div>
      <Loaded query={query}>
        {() =>
          shown.length === 0 ? (
            <Empty title="No branches">There is nothing to clean up.</Empty>
          ) : (
            <ul className="card rows" aria-label="Branches">
              {shown.map((branch) => (
                <BranchRow
                  key={branch.name}
                  project={project}
                  branch={branch}
                  base={baseBranch}
                  box={box(branch.name)}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      {matching.length > shown.length && (
        <p className="faint">And {(matching.length - shown.length).toLocaleString()} more.</p>
      )}
      {cleaning && (
        <CleanBranchesDialog
          project={project}
          names={cleaning}
          base={base}
          hasOrigin={has_origin}
          onClose={() => clean(undefined)}
        />
      )}
    </>
  );
}

interface BranchRowProps {
  project: string;
  branch: Branch;
  base?: Branch;
  box: ComponentProps<"input">;
}

function BranchRow({ project, branch, base, box }: BranchRowProps) {
  const { name, local, remote, locks, task_id } = branch;
  const [, { show }] = useCodeView();
  const remove = useDeleteBranch(project);
  const [confirmation, confirm] = useConfirm();
  const tip = ({ local, remote }: Branch) => (local ?? remote)?.commit;
  const state = (merged: boolean) => (merged ? "merged" : "not merged");
  return (
    <li className="row">
      <label className="check">
        <input type="checkbox" aria-label={name} {...box} />
      </label>
      <div className="grow">
        <p className="cluster">
          <code className="branch-name">{name}</code>
          {locks.length > 0 && (
            <span className="locks">
              <Lock aria-label="Locked" /> {locks.map((lock) => LOCKS[lock]).join(", ")}
            </span>
          )}
        </p>
        <p className="meta">
          {local && <span>local: {state(local.merged)}</span>}
          {remote && <span>origin: {state(remote.merged)}</span>}
          <Ago time={branch.time} />
          <span>{branch.subject}</span>
          {task_id && (
            <Link to="/tasks/$taskId" params={{ taskId: task_id }} className="link">
              its task
            </Link>
          )}
        </p>
      </div>
      <Menu
        label={`Actions for ${name}`}
        items={[
          !!base &&
            base !== branch && {
              label: `Compare with ${base.name}`,
              icon: GitCompareArrows,
              act: () => show({ tab: "graph", before: tip(base), after: tip(branch) }),
            },
          !!local &&
            !locks.length && {
              label: "Delete…",
              icon: Trash2,
              danger: true,
              act: () => confirm(branchDeletion(name, remove.mutate)),
            },
        ]}
      />
      {confirmation}
    </li>
  );
}
