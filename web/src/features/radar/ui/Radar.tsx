import { useState } from "react";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";
import { useOverlaps, type Overlap } from "../model/api";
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

export function ConflictNotice({ taskId, onShow }: { taskId: string; onShow: () => void }) {
  const overlaps = useOverlaps({ task_id: taskId, limit: MOST }).data?.items ?? [];
  const [first, ...others] = overlaps.filter(({ conflicts }) => conflicts.length > 0);
  if (!first) return null;
  return (
    <Notice tone="attention" action={<Button onClick={onShow}>Show</Button>}>
      <>
        Would conflict with {against(first, taskId)}
        {others.length > 0 && `, and ${plural(others.length, "other")}`}.
      </>
    </Notice>
  );
}

function against({ task, other, target }: Overlap, taskId: string): string {
  const party = task.id === taskId ? other : task;
  return party ? `“${party.title}”` : target;
}
