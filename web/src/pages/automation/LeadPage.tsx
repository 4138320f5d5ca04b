import { Pause, Play } from "lucide-react";
import type { ReactElement } from "react";
import {
  useChangeLeadSettings,
  useLead,
  type LeadStatus,
} from "@/features/automation/lead/model/api";
import { AgentForm } from "@/features/automation/lead/ui/AgentForm";
import { Chains } from "@/features/automation/lead/ui/Chains";
import { OptInForm } from "@/features/automation/lead/ui/OptInForm";
import { Decisions } from "@/features/automation/lead/ui/Decisions";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge, Notice, type Look } from "@/shared/ui/status";

export function LeadPage(): ReactElement {
  const status = useLead();
  return (
    <Page
      title="Lead"
      lede="An agent that answers your agents’ questions while you are away."
      actions={status.data && <PauseSwitch lead={status.data} />}
    >
      <Loaded query={status}>
        {(lead) => (
          <>
            {lead.enabled && !lead.paused && lead.reason && (
              <Notice tone="attention">{lead.reason}</Notice>
            )}
            <div className="lead-page">
              <Decisions />
              <div className="stack loose">
                <Section title="Projects">
                  {lead.projects.length === 0 && <Empty title="No projects yet" />}
                  <div className="card rows" hidden={lead.projects.length === 0}>
                    {lead.projects.map((optIn) => (
                      <OptInForm
                        key={JSON.stringify(optIn)}
                        optIn={optIn}
                        active={optIn.enabled && lead.enabled}
                        open={optIn.enabled || lead.projects.length === 1}
                      />
                    ))}
                  </div>
                </Section>
                <Section title="Agent">
                  <AgentForm key={[lead.agent, lead.model, lead.effort].join()} lead={lead} />
                </Section>
                <Chains />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function lookOf({ paused, enabled, reason, deciding, waiting, projects }: LeadStatus): Look {
  if (paused) return { label: "Paused", tone: "attention" };
  if (!enabled || !projects.some((optIn) => optIn.enabled)) return { label: "Off", tone: "quiet" };
  if (reason) return { label: "Held", tone: "attention" };
  if (deciding > 0) return { label: `Deciding ${deciding + waiting}`, tone: "working" };
  return { label: "On duty", tone: "complete" };
}

function PauseSwitch({ lead }: { lead: LeadStatus }) {
  const change = useChangeLeadSettings();
  return (
    <>
      <span role="status" aria-label="Lead status">
        <Badge {...lookOf(lead)} />
      </span>
      {(lead.enabled || lead.paused) && (
        <Button
          icon={lead.paused ? Play : Pause}
          busy={change.isPending}
          onClick={() => change.mutate({ paused: !lead.paused })}
        >
          {lead.paused ? "Resume" : "Pause"}
        </Button>
      )}
    </>
  );
}
