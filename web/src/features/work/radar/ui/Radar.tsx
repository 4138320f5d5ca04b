import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useOverlaps } from "../model/api";
import { OverlapRow } from "./OverlapRow";
import "./radar.css";

const AT_FIRST = 6;
const MOST = 200;

/** Of every project, or of one task, where it is left out while there is nothing to see. */
export function Radar({ taskId }: { taskId?: string }) {
  const [all, showAll] = useState(false);
  const query = useOverlaps({ task_id: taskId, limit: MOST });
  if (taskId && !query.data?.total) return null;
  return (
    <Section title="Conflict radar" count={query.data?.total}>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="nothing">No task changes the same file as another, or as its target.</p>
          ) : (
            <>
              <ul className="card rows">
                {items.slice(0, all ? MOST : AT_FIRST).map((overlap) => (
                  <OverlapRow key={overlap.id} overlap={overlap} seenFrom={taskId} />
                ))}
              </ul>
              {!all && items.length > AT_FIRST && (
                <div>
                  <Button onClick={() => showAll(true)}>Show {items.length - AT_FIRST} more</Button>
                </div>
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

export function ConflictBadge({ taskId }: { taskId: string }) {
  const worst = useOverlaps({ task_id: taskId, limit: MOST }).data?.items[0];
  if (!worst?.conflict_count) return null;
  return (
    <Link to="/tasks/$taskId" params={{ taskId }} search={{ tab: "landing" }} className="cluster">
      <Badge label="Would conflict" tone="attention" />
    </Link>
  );
}
