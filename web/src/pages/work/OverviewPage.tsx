import { Link } from "@tanstack/react-router";
import type { ReactElement, ReactNode } from "react";
import { useInbox } from "@/features/work/inbox/model/useInbox";
import { InboxCard } from "@/features/work/inbox/ui/InboxCard";
import { useLandings } from "@/features/work/landing/model/api";
import { LandedRow } from "@/features/work/landing/ui/LandedRow";
import { Answered } from "@/features/runs/questions/ui/Answered";
import { useLaunches, useLiveRuns } from "@/features/runs/runs/model/api";
import { RunRow } from "@/features/runs/runs/ui/RunRow";
import { Timeline } from "@/features/runs/runs/ui/Timeline";
import { PausedNotice } from "@/features/work/scheduler/ui/PauseSwitch";
import { useTasks, useUnlandedTasks } from "@/features/work/tasks/model/api";
import { GROUPS } from "@/features/work/tasks/model/filters";
import { TaskList } from "@/features/work/tasks/ui/TaskRow";
import { LimitBadges } from "@/features/work/usage/ui/Limits";
import { Page, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { FirstRun } from "./FirstRun";
import { NewTaskButton } from "./NewTaskButton";
import "./overview.css";

const CALLS_SHOWN = 3;
const LANDINGS_SHOWN = 5;
const LAUNCHES_SHOWN = 30;

export function OverviewPage(): ReactElement {
  return (
    <Loaded query={useTasks({ limit: 1 })}>
      {({ total }) => (total === 0 ? <FirstRun /> : <Overview />)}
    </Loaded>
  );
}

function Overview() {
  const inbox = useInbox();
  const runs = useLiveRuns();
  const unlanded = useUnlandedTasks();
  const landed = useLandings({ standing: true, limit: LANDINGS_SHOWN });
  const landedTasks = useTasks({ ...GROUPS.landed.query, limit: 1 });
  const launches = useLaunches({ limit: LAUNCHES_SHOWN });
  const running = runs.data?.filter((run) => run.status !== "complete");
  const ready = unlanded.data?.items.filter((task) => task.outcome !== "refused");
  const calls = inbox.data?.length;

  return (
    <Page
      title="Overview"
      actions={
        <>
          <LimitBadges />
          <NewTaskButton />
        </>
      }
    >
      <PausedNotice />
      <nav className="gauges card" aria-label="Totals">
        <Link to="/inbox" data-tone={calls ? "attention" : undefined}>
          <Gauge value={calls} label={calls === 1 ? "needs you" : "need you"} />
        </Link>
        <Link to="/runs">
          <Gauge value={running?.length} label="running" />
        </Link>
        <Link to="/tasks" search={{ group: "review" }}>
          <Gauge value={unlanded.data?.total} label="to land" />
        </Link>
        <Link to="/tasks" search={{ group: "landed" }}>
          <Gauge value={landedTasks.data?.total} label="landed" />
        </Link>
      </nav>
      <div className="overview">
        <Section title="Needs you" aside={<More shown={CALLS_SHOWN} of={calls} to="/inbox" />}>
          <Loaded query={inbox}>
            {(entries) =>
              entries.length === 0 ? (
                <p className="nothing">Nothing. Questions and failures show here.</p>
              ) : (
                entries.slice(0, CALLS_SHOWN).map((one) => <InboxCard key={one.key} entry={one} />)
              )
            }
          </Loaded>
          <Answered />
        </Section>
        <div className="stack loose">
          <Section title="Running">
            <Loaded query={{ ...runs, data: running }}>
              {(live) => (
                <Rows otherwise="No agent is at work.">
                  {live.map((run) => (
                    <RunRow key={run.id} run={run} />
                  ))}
                </Rows>
              )}
            </Loaded>
          </Section>
          <Section title="Ready to land">
            <Loaded query={{ ...unlanded, data: ready }}>
              {(tasks) =>
                tasks.length > 0 ? (
                  <TaskList tasks={tasks} />
                ) : (
                  <p className="nothing">
                    {unlanded.data?.total
                      ? "Only work that was refused is waiting."
                      : "No finished work is waiting."}
                  </p>
                )
              }
            </Loaded>
          </Section>
          <Section title="Landed last">
            <Loaded query={landed}>
              {({ items }) => (
                <Rows otherwise="Nothing has landed yet.">
                  {items.map((landing) => (
                    <LandedRow key={landing.id} landing={landing} />
                  ))}
                </Rows>
              )}
            </Loaded>
          </Section>
        </div>
      </div>
      <Section
        title="Timeline"
        aside={<More shown={LAUNCHES_SHOWN} of={launches.data?.total} to="/runs" />}
      >
        <Loaded query={launches}>{({ items }) => <Timeline launches={items} />}</Loaded>
      </Section>
    </Page>
  );
}

function Gauge({ value, label }: { value: number | undefined; label: string }) {
  return (
    <>
      <strong>{value ?? "–"}</strong> {label}
    </>
  );
}

function More({ shown, of = 0, to }: { shown: number; of?: number; to: "/inbox" | "/runs" }) {
  if (of <= shown) return null;
  return (
    <Link to={to} className="button quiet">
      See all {of}
    </Link>
  );
}

function Rows({ otherwise, children }: { otherwise: string; children: ReactNode[] }) {
  if (children.length === 0) return <p className="nothing">{otherwise}</p>;
  return <ul className="card rows">{children}</ul>;
}
