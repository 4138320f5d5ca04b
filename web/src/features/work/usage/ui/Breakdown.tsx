import { Link } from "@tanstack/react-router";
import type { Grouping, UsageGroup } from "../model/api";
import { compact, estimate } from "../model/words";
import { Meter } from "./Meter";

export function Breakdown({ by, groups }: { by: Grouping; groups: UsageGroup[] }) {
  const most = Math.max(...groups.map(({ usd }) => usd ?? 0)) || 1;
  return (
    <ul className="card rows" aria-label={`Use by ${by}`}>
      {groups.map((group) => (
        <li key={group.key} className="row metered">
          <div className="grow">
            <Name by={by} group={group} />
            <p className="meta">
              {group.tokens > 0 && (
                <>
                  <span>{compact(group.input_tokens + group.cache_write_tokens)} in</span>
                  <span>{compact(group.cache_read_tokens)} cached</span>
                  <span>{compact(group.output_tokens)} out</span>
                </>
              )}
              {group.uncounted_turns > 0 && (
                <span>{group.tokens > 0 ? "some tokens unknown" : "tokens unknown"}</span>
              )}
            </p>
          </div>
          <Meter share={(group.usd ?? 0) / most} />
          <span className="amount">{estimate(group)}</span>
        </li>
      ))}
    </ul>
  );
}

function Name({ by, group: { key, label } }: { by: Grouping; group: UsageGroup }) {
  if (by === "task" && key) {
    return (
      <Link to="/tasks/$taskId" params={{ taskId: key }} className="row-link">
        {label}
      </Link>
    );
  }
  return <p className="prose">{label}</p>;
}
