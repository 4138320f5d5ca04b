import { Link } from "@tanstack/react-router";
import { Menu, Search } from "lucide-react";
import { useInbox } from "@/features/inbox/model/useInbox";
import { useUnreadCount } from "@/features/notifications/model/api";
import { useLiveRuns } from "@/features/runs/model/api";
import { runLook } from "@/features/runs/model/status";
import { RunLink } from "@/features/runs/ui/RunLink";
import { openDialog } from "@/pages/dialogs";
import { Button } from "@/shared/ui/Button";
import { Mark } from "@/shared/ui/Mark";
import { Lamp } from "@/shared/ui/status";
import { PLACES, type Place } from "./places";

const MODIFIER = /Mac|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl ";

function PlaceLink({ place, className }: { place: Place; className?: string }) {
  return (
    <Link to={place.to} className={className} activeOptions={{ includeSearch: false }}>
      <place.icon />
      <span className="grow">{place.label}</span>
      {place.to === "/inbox" && <InboxCount />}
      {place.to === "/notifications" && <UnreadCount />}
    </Link>
  );
}

function InboxCount() {
  const count = useInbox().data?.length;
  return !!count && <span className="count">{count}</span>;
}

function UnreadCount() {
  const count = useUnreadCount();
  return count > 0 && <span className="faint">{count}</span>;
}

export function Sidebar() {
  const runs = useLiveRuns().data ?? [];
  const links = (places: Place[]) => (
    <div>
      {places.map((place) => (
        <PlaceLink key={place.to} place={place} className="nav-link" />
      ))}
    </div>
  );
  return (
    <nav className="sidebar" aria-label="Main">
      <p className="brand">
        <Mark /> Dalang
      </p>
      <Button className="search" icon={Search} onClick={() => openDialog.set("palette")}>
        Find or do <kbd>{MODIFIER}K</kbd>
      </Button>
      {links(PLACES.slice(0, -3))}
      <div className="cast">
        {runs.length > 0 && <p className="eyebrow">On stage</p>}
        {/* Oldest first, so that a new run moves none of the others. */}
        {runs.toReversed().map((run) => (
          <RunLink key={run.id} runId={run.id} taskId={run.task_id} className="nav-link">
            <Lamp tone={runLook(run).tone} />
            <span className="grow" title={`${run.title}: ${runLook(run).label}`}>
              {run.title}
            </span>
          </RunLink>
        ))}
      </div>
      {links(PLACES.slice(-3))}
    </nav>
  );
}

export function TabBar() {
  return (
    <nav className="tab-bar" aria-label="Main">
      {PLACES.slice(0, 4).map((place) => (
        <PlaceLink key={place.to} place={place} />
      ))}
      <button onClick={() => openDialog.set("palette")}>
        <Menu />
        More
      </button>
    </nav>
  );
}
