import { useNavigate } from "@tanstack/react-router";
import { Camera, GitFork, History } from "lucide-react";
import { useState } from "react";
import { Changes } from "@/features/work/review/ui/Changes";
import type { Task } from "@/features/work/tasks/model/api";
import { allows } from "@/features/work/tasks/model/status";
import { useAction } from "@/shared/api/hooks";
import { shortCommit } from "@/shared/lib/text";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { REASONS, useRewind, useSnapshotDiff, useSnapshots, type Snapshot } from "../model/api";
import "./snapshots.css";

export function Snapshots({ task }: { task: Task }) {
  const [pickedId, pick] = useState<string>();
  const take = useAction("post", "/api/tasks/{task_id}/snapshots", { path: { task_id: task.id } });
  const takeButton = task.worktree && (
    <Button
      icon={Camera}
      busy={take.isPending}
      onClick={() => take.mutate(undefined, { onSuccess: ({ id }) => pick(id) })}
    >
      Take one now
    </Button>
  );
  return (
    <Loaded query={useSnapshots(task.id)}>
      {({ items, total }) => {
        const picked = items.find(({ id }) => id === pickedId) ?? items[0];
        if (!picked) {
          return (
            <Empty title="No snapshots yet" action={takeButton}>
              Dalang copies the worktree as the agent changes it, so you can always go back.
            </Empty>
          );
        }
        return (
          <div className="snapshots">
            <div className="stack tight snapshot-side">
              <ol className="card rows snapshot-list" aria-label="Snapshots, newest first">
                {items.map((snapshot) => (
                  <li key={snapshot.id}>
                    <button aria-pressed={snapshot === picked} onClick={() => pick(snapshot.id)}>
                      {REASONS[snapshot.reason]}
                      <span className="meta">
                        <Ago time={snapshot.created_at} />
                        <code>{shortCommit(snapshot.commit)}</code>
                      </span>
                    </button>
                  </li>
                ))}
              </ol>
              {total > items.length && (
                <p className="faint">
                  The newest {items.length} of {total}.
                </p>
              )}
              {takeButton}
            </div>
            <Picked key={picked.id} task={task} snapshot={picked} all={items} />
          </div>
        );
      }}
    </Loaded>
  );
}

function Picked({ task, snapshot, all }: { task: Task; snapshot: Snapshot; all: Snapshot[] }) {
  const taskId = task.id;
  const [against, setAgainst] = useState("");
  const diff = useSnapshotDiff(taskId, snapshot.id, against || undefined);
  const rewind = useRewind(taskId);
  const fork = useAction("post", "/api/tasks/{task_id}/fork", { path: { task_id: taskId } });
  const navigate = useNavigate();
  const [confirmation, confirm] = useConfirm();
  const omitted = Object.entries(snapshot.omitted).map(([path, why]) => `${path}: ${why}`);
  return (
    <div className="stack">
      <div className="cluster">
        <select
          className="input snapshot-base"
          aria-label="Compare with"
          value={against}
          onChange={({ target }) => setAgainst(target.value)}
        >
          <option value="">Against the one before</option>
          {all.map(({ id, reason, commit }) => (
            <option key={id} value={id} disabled={id === snapshot.id}>
              Against {shortCommit(commit)}: {REASONS[reason]}
            </option>
          ))}
        </select>
        <Button
          icon={GitFork}
          busy={fork.isPending}
          onClick={() =>
            fork.mutate(
              { snapshot: snapshot.id },
              {
                onSuccess: ({ id }) =>
                  void navigate({ to: "/tasks/$taskId", params: { taskId: id } }),
              },
            )
          }
        >
          Fork a task
        </Button>
        {allows(task, "rewind") && (
          <Button
            icon={History}
            busy={rewind.isPending}
            onClick={() =>
              confirm({
                title: `Rewind to ${shortCommit(snapshot.commit)}?`,
                impact:
                  "The task's files and branch go back to this snapshot. Its present state is saved as a snapshot first, so you can undo this.",
                verb: "Rewind",
                act: () => rewind.mutate({ snapshot: snapshot.id }),
              })
            }
          >
            Rewind to here
          </Button>
        )}
      </div>
      {omitted.length > 0 && (
        <Notice tone="attention">{["It does not hold these files.", ...omitted].join("\n")}</Notice>
      )}
      {diff.data?.total_files === 0 ? (
        <Empty title="The same files">No file differs between these two snapshots.</Empty>
      ) : (
        <Changes query={diff} />
      )}
      {confirmation}
    </div>
  );
}
