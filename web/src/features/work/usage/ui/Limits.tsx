import { Link } from "@tanstack/react-router";
import { useAction } from "@/shared/api/hooks";
import { plural } from "@/shared/lib/text";
import { ago, useNow } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { useLimits, type Limit } from "../model/api";
import { moment, toneOfShare } from "../model/words";
import { Meter } from "./Meter";

const current = ({ windows }: Limit, now: number) =>
  windows.filter(({ resets_at }) => !resets_at || Date.parse(resets_at) > now);

function look(limit: Limit, now: number): Look | undefined {
  if (limit.held_until) {
    return { label: `held until ${moment(limit.held_until, now)}`, tone: "failed" };
  }
  const [fullest] = current(limit, now).toSorted((a, b) => b.used_percent - a.used_percent);
  if (!fullest) return undefined;
  const label = `${Math.round(fullest.used_percent)}% of ${fullest.label}`;
  if (limit.stale) return { label: `${label}, stale`, tone: "quiet" };
  return { label, tone: toneOfShare(fullest.used_percent / 100) };
}

/** One for each agent whose CLI has reported on its plan. */
export function LimitBadges() {
  const now = useNow();
  return useLimits().data?.map((limit) => {
    const shown = look(limit, now);
    return (
      shown && (
        <Link key={limit.agent} to="/usage">
          <Badge label={`${limit.agent}: ${shown.label}`} tone={shown.tone} />
        </Link>
      )
    );
  });
}

export function Limits() {
  return (
    <Loaded query={useLimits()}>
      {(limits) => (
        <ul className="card rows">
          {limits.map((limit) => (
            <LimitRow key={limit.agent} limit={limit} />
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function LimitRow({ limit }: { limit: Limit }) {
  const now = useNow();
  const release = useAction("post", "/api/usage/limits/{agent}/release", {
    path: { agent: limit.agent },
  });
  const shown = look(limit, now);
  return (
    <li className="limit stack tight">
      <div className="cluster">
        <h3 className="grow">{limit.agent}</h3>
        <Badge {...(shown ?? { label: "Not reported", tone: "quiet" })} />
        {limit.held_until && (
          <Button busy={release.isPending} onClick={() => release.mutate()}>
            Try now
          </Button>
        )}
      </div>
      {current(limit, now).map(({ label, used_percent, resets_at }) => (
        <p key={label} className="cluster metered">
          <span className="grow">
            {label}
            {resets_at && <span className="faint"> resets {moment(resets_at, now)}</span>}
          </span>
          <Meter share={used_percent / 100} tone={toneOfShare(used_percent / 100)} />
          <span className="amount">{Math.round(used_percent)}%</span>
        </p>
      ))}
      <p className="meta">
        {limit.reported_at && <span>Reported {ago(limit.reported_at, now)}</span>}
        {limit.waiting_runs.length > 0 && (
          <span>{plural(limit.waiting_runs.length, "run")} waiting</span>
        )}
        {limit.fallback && <span>Falls back to {limit.fallback}</span>}
      </p>
    </li>
  );
}
