import { Link } from "@tanstack/react-router";
import { Plus, X } from "lucide-react";
import { useDeferredValue, useState } from "react";
import type { Schemas } from "@/shared/api/client";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { useAction } from "@/shared/api/hooks";
import { Button, IconButton } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, Notice, type Look } from "@/shared/ui/status";
import { useChangeTask, useTask, useTasks, type TaskDetail } from "../model/api";
import { useBlockers } from "../model/dependencies";
import { taskLook } from "../model/status";

const BLOCKED: Record<Schemas["Blocker"]["reason"], Look> = {
  unfinished: { label: "Not done", tone: "attention" },
  unmerged: { label: "Not landed", tone: "attention" },
  missing: { label: "Commit missing", tone: "failed" },
};

export function Dependencies({ task }: { task: TaskDetail }) {
  const change = useChangeTask(task.id);
  const force = useAction("post", "/api/tasks/{task_id}/start", { path: { task_id: task.id } });
  const blockers = useBlockers(task.id, task.after).data;
  const [adding, setAdding] = useState(false);
  if (task.after.length === 0 && task.stage !== "backlog") return null;

  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add
    </Button>
  );
  const start = (
    <Button busy={force.isPending} onClick={() => force.mutate({ force: true })}>
      Start anyway
    </Button>
  );
  return (
    <Section title="Comes after" count={task.after.length} aside={add}>
      {task.after.length === 0 ? (
        <p className="nothing">No other task. It can start at any time.</p>
      ) : (
        <ul className="card rows">
          {task.after.map((id) => {
            const blocker = blockers?.find((each) => each.id === id);
            return (
              <Needed
                key={id}
                id={id}
                look={blockers && (blocker ? BLOCKED[blocker.reason] : READY)}
                onRemove={() => change.mutate({ after: task.after.filter((each) => each !== id) })}
              />
            );
          })}
        </ul>
      )}
      {task.stage === "backlog" && !!blockers?.length && (
        <Notice tone="quiet" action={start}>
          It waits until their work is on its base branch. Started now, it would lack that work.
        </Notice>
      )}
      {adding && (
        <PickDialog
          task={task}
          onPick={(id) =>
            change.mutate({ after: [...task.after, id] }, { onSuccess: () => setAdding(false) })
          }
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

const READY: Look = { label: "Ready", tone: "complete" };

function Needed({ id, look, onRemove }: { id: string; look?: Look; onRemove: () => void }) {
  const title = useTask(id).data?.title ?? id;
  return (
    <li className="row">
      <Link to="/tasks/$taskId" params={{ taskId: id }} className="row-link grow">
        {title}
      </Link>
      {look && <Badge {...look} />}
      <IconButton label={`Do not wait for ${title}`} icon={X} onClick={onRemove} />
    </li>
  );
}

function PickDialog(props: {
  task: TaskDetail;
  onPick: (id: string) => void;
  onClose: () => void;
}) {
  const { task } = props;
  const [typed, setTyped] = useState("");
  const q = useDeferredValue(typed) || undefined;
  const found = useTasks({ project: q ? undefined : task.project_id, q, limit: 10 });
  return (
    <Dialog
      title="Comes after"
      description="Choose a task of this project, or search them all."
      onClose={props.onClose}
    >
      <TextField
        label="Search"
        type="search"
        maxLength={200}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <Loaded query={found}>
        {({ items }) => {
          const others = items.filter(({ id }) => id !== task.id && !task.after.includes(id));
          if (others.length === 0) return <p className="nothing">No other task matches.</p>;
          return (
            <ul className="card rows">
              {others.map((other) => (
                <li key={other.id} className="row">
                  <button className="row-link grow" onClick={() => props.onPick(other.id)}>
                    {other.title}
                  </button>
                  {other.project_id !== task.project_id && <ProjectName id={other.project_id} />}
                  <Badge {...taskLook(other)} />
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
