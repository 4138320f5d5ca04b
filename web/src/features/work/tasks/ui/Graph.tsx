import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { useMemo, useState } from "react";
import type { Schemas } from "@/shared/api/client";
import { useView } from "@/shared/lib/view";
import { Checkbox } from "@/shared/ui/fields";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useGraph } from "../model/dependencies";
import { readFilters } from "../model/filters";
import { layOut, NODE } from "../model/layout";
import { taskLook } from "../model/status";
import "./graph.css";

export function Graph() {
  const [{ project, finished = false }, { change }] = useView(readFilters);
  return (
    <>
      <Checkbox
        label="Show finished work too"
        checked={finished}
        onChange={({ target }) => change({ finished: target.checked || undefined })}
      />
      <Loaded query={useGraph({ project, finished })}>
        {(graph) =>
          graph.edges.length === 0 ? (
            <Empty title="No task waits for another">
              Say what a task comes after on its Details tab, or in an import.
            </Empty>
          ) : (
            <Drawing {...graph} />
          )
        }
      </Loaded>
    </>
  );
}

function Drawing({ tasks, edges, total_edges }: Schemas["Graph"]) {
  const [pointed, point] = useState<string>();
  // The query keeps `edges` the same object while only states change, so nothing moves then.
  const { width, height, corner, path } = useMemo(
    () => layOut([...new Set(edges.flatMap((edge) => [edge.needs_id, edge.task_id]))], edges),
    [edges],
  );
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const after = (id: string) =>
    edges.filter(({ task_id }) => task_id === id).map(({ needs_id }) => titles.get(needs_id));
  return (
    <>
      <div className="task-graph">
        <div style={{ width, height }}>
          <svg width={width} height={height} aria-hidden>
            {edges.map((edge) => (
              <path
                key={`${edge.needs_id} ${edge.task_id}`}
                d={path(edge)}
                className={clsx({ lit: pointed === edge.needs_id || pointed === edge.task_id })}
              />
            ))}
          </svg>
          {tasks.map((task) => (
            <Link
              key={task.id}
              to="/tasks/$taskId"
              params={{ taskId: task.id }}
              className="card"
              title={[task.title, ...after(task.id)].join("\nafter: ")}
              style={{ ...NODE, left: corner(task.id).x, top: corner(task.id).y }}
              onPointerEnter={() => point(task.id)}
              onPointerLeave={() => point(undefined)}
              onFocus={() => point(task.id)}
            >
              <strong>{task.title}</strong>
              <Badge {...taskLook(task)} />
            </Link>
          ))}
        </div>
      </div>
      <p className="faint">
        Each task comes after those to its left.
        {total_edges > edges.length &&
          ` These are the oldest ${edges.length} of ${total_edges} links.`}
      </p>
    </>
  );
}
