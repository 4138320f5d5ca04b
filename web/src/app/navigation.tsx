import { Link, useLocation } from "@tanstack/react-router";
import { ChevronRight, Menu, Plus, Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { useInbox } from "@/features/work/inbox/model/useInbox";
import { useUnreadCount } from "@/features/base/notifications/model/api";
import { useLiveRuns, type Run } from "@/features/runs/runs/model/api";
import { runLook } from "@/features/runs/runs/model/status";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { openDialog } from "@/pages/dialogs";
import { remembered, useStore } from "@/shared/lib/store";
import { Button } from "@/shared/ui/Button";
import { Mark } from "@/shared/ui/Mark";
import { Lamp, type Look } from "@/shared/ui/status";
import { PLACES, SIDEBAR, type Place } from "./places";
import { useIsShown } from "./useIsShown";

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

const links = (places: Place[]) =>
  places.map((place) => <PlaceLink key={place.to} place={place} className="nav-link" />);

const folded = remembered("sidebar-folded", (saved) =>
  Array.isArray(saved) ? saved.map(String) : [],
);

/** Folded, it still shows the page that is open. */
function Group({ name, places }: { name: string; places: Place[] }) {
  const shut = useStore(folded);
  const isOpen = !shut.includes(name);
  const path = useLocation({ select: ({ pathname }) => pathname });
  if (places.length === 0) return null;
  return (
    <>
      <button
        className="nav-link nav-group"
        aria-expanded={isOpen}
        onClick={() => folded.set(isOpen ? [...shut, name] : shut.filter((each) => each !== name))}
      >
        <ChevronRight />
        {name}
      </button>
      <div className="nav-members">
        {links(places.filter(({ to }) => isOpen || path.startsWith(to)))}
      </div>
    </>
  );
}

export function Sidebar() {
  const runs = useLiveRuns().data ?? [];
  const refused = useInbox().data?.filter(({ kind }) => kind === "refused") ?? [];
  const lookOf = (run: Run): Look =>
    refused.some(({ key }) => key === run.task_id)
      ? { label: "Did not land", tone: "failed" }
      : runLook(run);
  const isShown = useIsShown();
  const places = useRef<HTMLDivElement>(null);
  const path = useLocation({ select: ({ pathname }) => pathname });
  // The areas and the runs arrive later, and each moves the list's end.
  const [count, hasRuns] = [PLACES.filter(isShown).length, runs.length > 0];
  useEffect(() => {
    places.current?.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest" });
  }, [path, count, hasRuns]);
  return (
    <nav className="sidebar" aria-label="Main">
      <p className="brand">
        <Mark /> Dalang
      </p>
      <Button className="search" icon={Search} onClick={() => openDialog.set("palette")}>
        Find or do <kbd>{MODIFIER}K</kbd>
      </Button>
      <div ref={places} className="places">
        {links(SIDEBAR.daily.filter(isShown))}
        {Object.entries(SIDEBAR.groups).map(([name, places]) => (
          <Group key={name} name={name} places={places.filter(isShown)} />
        ))}
        <button className="nav-link nav-group" onClick={() => openDialog.set("areas")}>
          <Plus /> More areas
        </button>
      </div>
      <div className="cast">
        {runs.length > 0 && <p className="eyebrow">Live runs</p>}
        {/* Oldest first, so that a new run moves none of the others. */}
        {runs.toReversed().map((run) => (
          <RunLink key={run.id} runId={run.id} taskId={run.task_id} className="nav-link">
            <Lamp tone={lookOf(run).tone} />
            <span className="grow" title={`${run.title}: ${lookOf(run).label}`}>
              {run.title}
            </span>
          </RunLink>
        ))}
      </div>
      <div>{links(SIDEBAR.foot)}</div>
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
