import { Link } from "@tanstack/react-router";
import { ProjectName } from "@/features/base/projects/ui/ProjectName";
import { RunLink } from "@/features/runs/runs/ui/RunLink";
import { plural } from "@/shared/lib/text";
import { timeOfDay } from "@/shared/lib/time";
import { useView } from "@/shared/lib/view";
import { Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useSummary, type Call } from "../model/api";
import { HOURS, readSummaryView, SPANS } from "../model/view";

const NEEDS: Record<Call["need"], Look> = {
  question: { label: "Asks", tone: "attention" },
  failed: { label: "Failed", tone: "failed" },
  idle: { label: "Stopped early", tone: "attention" },
  paused: { label: "Paused", tone: "attention" },
  refused: { label: "Did not land", tone: "failed" },
  review: { label: "Ready to land", tone: "complete" },
  restore: { label: "Was it you?", tone: "attention" },
  pick: { label: "Pick an attempt", tone: "attention" },
  unapproved: { label: "Needs approval", tone: "attention" },
  blocked: { label: "Blocked", tone: "failed" },
};

export function Summary() {
  const [{ period = "day" }, { change }] = useView(readSummaryView);
  const spans = (
    <Segmented
      label="Period"
      value={period}
      options={SPANS}
      onChange={(period) => change({ period })}
    />
  );
  return (
    <Section title="While you were away" aside={spans}>
      <Loaded query={useSummary(HOURS[period])}>
        {({ headline, needs_you, ready, landed, landed_count, decisions }) => (
          <>
            <p className="lede">
              {headline}{" "}
              {decisions > 0 && (
                <Link to="/lead" className="link">
                  The lead made {plural(decisions, "decision")}.
                </Link>
              )}
            </p>
            {needs_you.length + ready.length > 0 && (
              <ul className="card rows">
                {[...needs_you, ...ready].map((call, index) => (
                  <CallRow key={index} call={call} />
                ))}
              </ul>
            )}
            {landed.length > 0 && (
              <details className="card padded">
                <summary>
                  What landed{landed_count > landed.length && `: the last ${landed.length}`}
                </summary>
                <ol className="stack tight">
                  {landed.map(({ task_id, title, at, verified, flaky }) => (
                    <li key={`${task_id} ${at}`} className="prose">
                      <span className="faint">{timeOfDay(at)}</span>{" "}
                      <Link to="/tasks/$taskId" params={{ taskId: task_id }} className="link">
                        {title}
                      </Link>
                      {flaky && " (flaky test)"}
                      {!verified && " (unverified)"}
                    </li>
                  ))}
                </ol>
              </details>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function CallRow({ call }: { call: Call }) {
  return (
    <li className="row">
      <div className="grow">
        <RunLink runId={call.run_id ?? ""} taskId={call.task_id} className="row-link">
          {call.title}
        </RunLink>
        <p className="meta">
          <ProjectName id={call.project_id} />
          {call.holds_up > 0 && <span>holds up {plural(call.holds_up, "task")}</span>}
        </p>
        {call.need !== "review" && (
          <p className="faint prose">
            <Ticks text={call.detail} />
          </p>
        )}
      </div>
      <Badge {...NEEDS[call.need]} />
    </li>
  );
}
