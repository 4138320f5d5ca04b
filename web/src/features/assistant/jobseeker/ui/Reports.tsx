import { useDay, useWords } from "@/features/people/enduser/model/words";
import { Shown } from "@/features/people/enduser/ui/Problem";
import type { Schemas } from "@/shared/api/client";
import { Section } from "@/shared/ui/layout";
import { Badge, Notice } from "@/shared/ui/status";
import { useReports } from "../model/api";
import "./jobseeker.css";

const DAYS_SHOWN = 14;

export function Reports() {
  const t = useWords();
  return (
    <Section title={t("Daily reports")}>
      <Shown query={useReports()}>
        {(reports) =>
          reports.length ? (
            <Chart reports={reports} />
          ) : (
            <p className="nothing">{t("The first report comes after the first daily run.")}</p>
          )
        }
      </Shown>
    </Section>
  );
}

/** A day's last report stands for it. */
function Chart({ reports }: { reports: Schemas["ReportOut"][] }) {
  const t = useWords();
  const day = useDay();
  const days = reports
    .filter(({ date }, index) => date !== reports[index - 1]?.date)
    .slice(0, DAYS_SHOWN)
    .reverse();
  const most = Math.max(1, ...days.map(({ applied, failed }) => applied + failed));
  const height = (count: number) => ({ height: (110 * count) / most });
  const expired = String(reports[0]!.portals_expired || "").replaceAll(",", ", ");
  return (
    <div className="card padded stack">
      <div className="report-chart">
        {days.map(({ date, applied, failed }) => {
          const words = t("{}: {} submitted, {} failed", day(date), applied, failed);
          return (
            <div key={date} role="img" aria-label={words} title={words}>
              {applied}
              <i data-tone="failed" style={height(failed)} />
              <i data-tone="complete" style={height(applied)} />
              <span className="faint">{Number(date.slice(-2))}</span>
            </div>
          );
        })}
      </div>
      <div className="cluster">
        <span className="faint grow">
          {[...new Set([days[0]!.date, days.at(-1)!.date])].map(day).join(" – ")}
        </span>
        <Badge label={t("Submitted")} tone="complete" />
        <Badge label={t("Failed")} tone="failed" />
      </div>
      {expired && <Notice tone="attention">{t("Logins that have expired: {}", expired)}</Notice>}
    </div>
  );
}
