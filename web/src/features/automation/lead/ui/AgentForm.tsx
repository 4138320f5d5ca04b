import { Link } from "@tanstack/react-router";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { Button } from "@/shared/ui/Button";
import { Form } from "@/shared/ui/Form";
import { useChangeLeadSettings, type LeadStatus } from "../model/api";

export function AgentForm({ lead }: { lead: LeadStatus }) {
  const change = useChangeLeadSettings();
  return (
    <div className="card padded">
      <Form
        draft={null}
        aria-label="The lead’s agent"
        onSubmit={({ text }) => change.mutate(readChoice(text))}
      >
        <AgentChoice current={lead} />
        <div className="cluster">
          <p className="faint grow">
            Its limits are in the{" "}
            <Link to="/settings" search={{ tab: "server", q: "lead." }} className="link">
              settings
            </Link>
            .
          </p>
          <Button type="submit" busy={change.isPending}>
            Save
          </Button>
        </div>
      </Form>
    </div>
  );
}
