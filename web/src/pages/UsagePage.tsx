import { useState, type ReactElement } from "react";
import { useUsage } from "@/features/usage/model/api";
import { compact, estimate } from "@/features/usage/model/words";
import { Brakes } from "@/features/usage/ui/Brakes";
import { Breakdown } from "@/features/usage/ui/Breakdown";
import { Budgets } from "@/features/usage/ui/Budgets";
import { DayChart } from "@/features/usage/ui/DayChart";
import { Limits } from "@/features/usage/ui/Limits";
import { Page, Section } from "@/shared/ui/layout";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty, Loaded } from "@/shared/ui/states";
import { Notice } from "@/shared/ui/status";

const SPANS = { "7": "7 days", "30": "30 days", "90": "90 days" };
const UNITS = { usd: "Cost", tokens: "Tokens" };
const GROUPINGS = { task: "Task", project: "Project", agent: "Agent", model: "Model" };

export function UsagePage(): ReactElement {
  const [span, setSpan] = useState<keyof typeof SPANS>("7");
  const [unit, setUnit] = useState<keyof typeof UNITS>("usd");
  const [by, setBy] = useState<keyof typeof GROUPINGS>("task");
  const days = useUsage({ by: "day", days: Number(span) });
  const parts = useUsage({ by, days: Number(span) });
  return (
    <Page
      reading
      title="Usage"
      lede="Costs are estimates at API prices. A subscription is not billed this way."
      actions={<Segmented label="Period" value={span} options={SPANS} onChange={setSpan} />}
    >
      <Loaded query={days}>
        {({ total, groups, unpriced_models }) =>
          total.tokens === 0 ? (
            <Empty title="No use in this period">Claude Code and Codex runs are counted.</Empty>
          ) : (
            <div className="card padded stack">
              <div className="cluster">
                <div className="grow">
                  <p className="usage-total">{estimate(total)}</p>
                  <p className="faint">{compact(total.tokens)} tokens</p>
                </div>
                <Segmented label="Unit" value={unit} options={UNITS} onChange={setUnit} />
              </div>
              <DayChart days={groups} unit={unit} />
              {unpriced_models.length > 0 && (
                <Notice tone="attention">
                  No price is known for {unpriced_models.join(", ")}. Add it to{" "}
                  <code>usage.prices</code> under Settings &gt; Server.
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
      {!!days.data?.total.tokens && (
        <Section title="Where it went">
          <div>
            <Segmented label="Group by" value={by} options={GROUPINGS} onChange={setBy} />
          </div>
          <Loaded query={{ ...parts, data: parts.isPlaceholderData ? undefined : parts.data }}>
            {({ groups }) => <Breakdown by={by} groups={groups} />}
          </Loaded>
        </Section>
      )}
    </Page>
  );
}
