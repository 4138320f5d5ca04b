import { Link } from "@tanstack/react-router";
import type { ReactElement } from "react";
import { useUsage } from "@/features/work/usage/model/api";
import { DAYS, GROUPINGS, readUsageView, SPANS, UNITS } from "@/features/work/usage/model/view";
import { estimate, isUsed, tokenCount } from "@/features/work/usage/model/words";
import { Brakes } from "@/features/work/usage/ui/Brakes";
import { Breakdown } from "@/features/work/usage/ui/Breakdown";
import { Budgets } from "@/features/work/usage/ui/Budgets";
import { DayChart } from "@/features/work/usage/ui/DayChart";
import { Limits } from "@/features/work/usage/ui/Limits";
import { useView } from "@/shared/lib/view";
import { Page, Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";

export function UsagePage(): ReactElement {
  const [{ period = "week", unit = "usd", by = "task" }, { change }] = useView(readUsageView);
  const days = useUsage({ by: "day", days: DAYS[period] });
  const parts = useUsage({ by, days: DAYS[period] });
  return (
    <Page
      reading
      title="Usage"
      lede="Costs are estimates at API prices. A subscription is not billed this way."
      actions={
        <Segmented
          label="Period"
          value={period}
          options={SPANS}
          onChange={(period) => change({ period })}
        />
      }
    >
      <Loaded query={days}>
        {({ total, groups, unpriced_models }) =>
          !isUsed(total) ? (
            <Empty title="No use in this period">Claude Code and Codex runs are counted.</Empty>
          ) : (
            <div className="card padded stack">
              <div className="cluster">
                <div className="grow">
                  <p className="usage-total">{estimate(total)}</p>
                  <p className="faint">{tokenCount(total)}</p>
                </div>
                <Segmented
                  label="Unit"
                  value={unit}
                  options={UNITS}
                  onChange={(unit) => change({ unit })}
                />
              </div>
              <DayChart days={groups} unit={unit} />
              {unpriced_models.length > 0 && (
                <Notice tone="attention">
                  No price is known for {unpriced_models.join(", ")}. Add it to{" "}
                  <Link
                    to="/settings"
                    search={{ tab: "server", q: "usage.prices" }}
                    className="link"
                  >
                    <code>usage.prices</code>
                  </Link>
                  .
                </Notice>
              )}
            </div>
          )
        }
      </Loaded>
      <Brakes />
      <Section title="Plan limits">
        <Limits />
      </Section>
      <Budgets />
      {days.data && isUsed(days.data.total) && (
        <Section title="Where it went">
          <div>
            <Segmented
              label="Group by"
              value={by}
              options={GROUPINGS}
              onChange={(by) => change({ by })}
            />
          </div>
          <Loaded query={{ ...parts, data: parts.isPlaceholderData ? undefined : parts.data }}>
            {({ groups }) => <Breakdown by={by} groups={groups} />}
          </Loaded>
        </Section>
      )}
    </Page>
  );
}
