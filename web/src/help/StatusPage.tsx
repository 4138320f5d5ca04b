import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Page, Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, Notice, type Look } from "@/shared/ui/status";
import { useStatus, type Status } from "./api";

const STATES: Record<Status["state"], Look & { words: string }> = {
  received: { label: "Received", tone: "quiet", words: "The team will look at it." },
  accepted: { label: "Accepted", tone: "working", words: "It waits for its turn." },
  in_progress: { label: "In progress", tone: "working", words: "Work on it has begun." },
  fixed: {
    label: "Fixed",
    tone: "complete",
    words: "The fix has landed. It reaches you with the next release.",
  },
  resolved: { label: "Resolved", tone: "complete", words: "The team has dealt with it." },
  declined: { label: "Declined", tone: "attention", words: "The team will not work on it." },
};

export function StatusPage({ secret }: { secret: string }) {
  const query = useStatus(secret);
  const title = query.data ? `${query.data.project}: ticket ${query.data.number}` : "Your ticket";
  return (
    <Page reading title={title}>
      <Loaded query={query}>{(status) => <Progress status={status} />}</Loaded>
      {query.data && query.error && <Notice tone="failed">{query.error.message}</Notice>}
      <a className="link" href={location.pathname}>
        Send another ticket
      </a>
    </Page>
  );
}

function Progress({ status }: { status: Status }) {
  const { words, ...look } = STATES[status.state];
  const [copied, setCopied] = useState(false);
  const copy = () => void navigator.clipboard.writeText(location.href).then(() => setCopied(true));
  return (
    <>
      <div className="card padded stack" role="status" aria-label="Progress">
        <p className="cluster">
          <Badge {...look} /> {words}
        </p>
        {status.is_duplicate && (
          <p className="faint">It was reported before. This is that ticket’s progress.</p>
        )}
        {status.reply && (
          <div>
            <h2 className="eyebrow">From the team</h2>
            <p className="prose">{status.reply}</p>
          </div>
        )}
      </div>
      <Notice
        tone="attention"
        action={
          isSecureContext && (
            <Button icon={copied ? Check : Copy} onClick={copy}>
              {copied ? "Copied" : "Copy the link"}
            </Button>
          )
        }
      >
        Keep this page’s address. It is the only way back here, and anyone who has it can read your
        ticket.
      </Notice>
      <Section title={status.title}>
        <p className="meta">
          <Ago time={status.created_at} />
          {status.files.map((name, index) => (
            <span key={index}>{name}</span>
          ))}
        </p>
        {status.body && <p className="prose">{status.body}</p>}
      </Section>
    </>
  );
}
