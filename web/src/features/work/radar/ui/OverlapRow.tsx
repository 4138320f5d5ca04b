import { Link } from "@tanstack/react-router";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { Ago } from "@/shared/ui/Ago";
import { Badge } from "@/shared/ui/status";
import type { Overlap } from "../model/api";

const FILES_SHOWN = 4;

/** On a task's own page, that task goes unnamed. */
export function OverlapRow({ overlap, seenFrom }: { overlap: Overlap; seenFrom?: string }) {
  const { task, other, conflicts } = overlap;
  const parties = [task, other].filter((party) => !party || party.id !== seenFrom);
  const told = [task, other].filter((party) => party?.told).length;
  const files = (conflicts.length ? conflicts : overlap.files).slice(0, FILES_SHOWN);
  const more = (overlap.conflict_count || overlap.file_count) - files.length;
  return (
    <li className="row overlap">
      <div className="grow">
        <p className="overlap-parties">
          {parties.map((party, index) => (
            <span key={party?.id ?? "target"}>
              {(index > 0 || seenFrom) && (
                <span className="faint">{seenFrom ? "with " : " and "}</span>
              )}
              {party ? (
                <Link to="/tasks/$taskId" params={{ taskId: party.id }} search={{ tab: "changes" }}>
                  {party.title}
                </Link>
              ) : (
                <code>{overlap.target}</code>
              )}
            </span>
          ))}
        </p>
        <p className="meta">
          {!seenFrom && <ProjectName id={overlap.project_id} />}
          <code>{files.join(", ")}</code>
          {more > 0 && <span>{more.toLocaleString()} more</span>}
          {conflicts.length > 0 && told > 0 && (
            <span>{told === 2 ? "both agents told" : other ? "one agent told" : "agent told"}</span>
          )}
          <Ago time={overlap.since} />
        </p>
      </div>
      {conflicts.length > 0 ? (
        <Badge label="Would conflict" tone="attention" />
      ) : (
        <Badge label="Merges cleanly" tone="quiet" />
      )}
    </li>
  );
}
