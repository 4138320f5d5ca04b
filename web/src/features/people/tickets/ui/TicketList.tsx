import { Link } from "@tanstack/react-router";
import { ProgressBadge } from "@/features/work/tasks/ui/LinkedTask";
import { Ago } from "@/shared/ui/Ago";
import { Badge, type Look } from "@/shared/ui/status";
import type { Ticket } from "../model/api";
import { readTriageView } from "../model/view";

export const TICKET_LOOKS: Record<Ticket["state"], Look> = {
  new: { label: "New", tone: "attention" },
  accepted: { label: "Accepted", tone: "working" },
  rejected: { label: "Rejected", tone: "quiet" },
  duplicate: { label: "Duplicate", tone: "quiet" },
  closed: { label: "Closed on GitHub", tone: "quiet" },
};

export function TicketMeta({ ticket }: { ticket: Ticket }) {
  return (
    <p className="meta">
      <span>{ticket.name}</span>
      <span>{ticket.kind}</span>
      <span>{ticket.issue ? `GitHub #${ticket.issue}` : "help center"}</span>
      {ticket.sender && <span>{ticket.sender}</span>}
      <Ago time={ticket.created_at} />
    </p>
  );
}

export function TicketList({ tickets }: { tickets: Ticket[] }) {
  return (
    <ul className="card rows">
      {tickets.map((ticket) => (
        <li key={ticket.id} className="row ticket-row">
          <div className="grow">
            <Link
              to="/triage"
              search={(view) => ({ ...readTriageView(view), ticket: ticket.name })}
              className="row-link"
            >
              {ticket.title}
            </Link>
            <TicketMeta ticket={ticket} />
          </div>
          {ticket.task ? (
            <ProgressBadge task={ticket.task} />
          ) : (
            <Badge {...TICKET_LOOKS[ticket.state]} />
          )}
        </li>
      ))}
    </ul>
  );
}
