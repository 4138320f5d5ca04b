import { Link } from "@tanstack/react-router";
import { Copy, Download, MessageSquare, Trash2, Undo2, X } from "lucide-react";
import { useState } from "react";
import { LinkedTask } from "@/features/work/tasks/ui/LinkedTask";
import { apiAddress } from "@/shared/api/address";
import { byteSize } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Facts, Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Badge, Notice } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useTicketActions, type TicketDetail } from "../model/api";
import { AcceptDialog, DuplicateDialog, ReplyDialog } from "./decisions";
import { TICKET_LOOKS, TicketList, TicketMeta } from "./TicketList";

export function TicketView({ ticket, onGone }: { ticket: TicketDetail; onGone: () => void }) {
  const { reopen, remove } = useTicketActions(ticket.id);
  const [dialog, setDialog] = useState<"accept" | "reject" | "reply" | "duplicate">();
  const [confirmation, confirm] = useConfirm();
  const onClose = () => setDialog(undefined);
  const { state, task, issue } = ticket;
  const canAccept = state === "new" || task?.state === "deleted";
  // Once work has begun, its task has to be cancelled first.
  const isOpen =
    state !== "accepted" ||
    !task ||
    ["needs_approval", "not_started", "deleted"].includes(task.state);
  return (
    <>
      <div className="cluster">
        <span role="status" aria-label="Ticket state">
          <Badge {...TICKET_LOOKS[state]} />
        </span>
        {task ? <LinkedTask task={task} /> : <span className="grow" />}
        {state === "new" && <Button onClick={() => setDialog("reject")}>Reject</Button>}
        {canAccept && (
          <Button variant="primary" onClick={() => setDialog("accept")}>
            Accept
          </Button>
        )}
        <Menu
          label="More actions"
          items={[
            isOpen && { label: "It is a duplicate", icon: Copy, act: () => setDialog("duplicate") },
            !issue && { label: "Reply", icon: MessageSquare, act: () => setDialog("reply") },
            isOpen &&
              state === "accepted" && { label: "Reject", icon: X, act: () => setDialog("reject") },
            isOpen &&
              state !== "new" && {
                label: "Back to triage",
                icon: Undo2,
                act: () => reopen.mutate(),
              },
            !issue && {
              label: "Delete",
              icon: Trash2,
              danger: true,
              act: () =>
                confirm({
                  title: `Delete ${ticket.name}?`,
                  impact:
                    "Its text and files go for good, and its status link stops working. A task that was made from it stays, with a copy of the text.",
                  verb: "Delete",
                  act: () => remove.mutate(undefined, { onSuccess: onGone }),
                }),
            },
          ]}
        />
      </div>
      {ticket.problem && <Notice tone="failed">{ticket.problem}</Notice>}
      <div className="card padded stack">
        <TicketMeta ticket={ticket} />
        <p className="prose">{ticket.body || <span className="faint">It has no text.</span>}</p>
        <Files ticket={ticket} />
        <Facts
          facts={{
            "On GitHub": ticket.url && (
              <a className="link" href={ticket.url} target="_blank" rel="noreferrer">
                Issue #{issue}
              </a>
            ),
            "Duplicate of": ticket.original_id && (
              <Link className="link" to="/triage" search={{ ticket: ticket.original_id }}>
                The earlier ticket
              </Link>
            ),
            "Decided by": state !== "new" && ticket.decided_by,
            "Your reply": ticket.reply && <span className="prose">{ticket.reply}</span>,
          }}
        />
      </div>
      {Object.entries({ Duplicates: ticket.duplicates, Similar: ticket.similar }).map(
        ([title, tickets]) =>
          tickets.length > 0 && (
            <Section key={title} title={title} count={tickets.length}>
              <TicketList tickets={tickets} />
            </Section>
          ),
      )}
      {confirmation}
      {dialog === "accept" && <AcceptDialog ticket={ticket} onClose={onClose} />}
      {dialog === "duplicate" && <DuplicateDialog ticket={ticket} onClose={onClose} />}
      {(dialog === "reject" || dialog === "reply") && (
        <ReplyDialog ticket={ticket} action={dialog} onClose={onClose} />
      )}
    </>
  );
}

function Files({ ticket }: { ticket: TicketDetail }) {
  if (ticket.attachments.length === 0) return null;
  return (
    <ul className="ticket-files">
      {ticket.attachments.map(({ id, name, format, size }) => {
        const address = apiAddress(`/api/tickets/${ticket.id}/attachments/${id}`);
        return (
          <li key={id} className="stack tight">
            {format !== "pdf" && format !== "txt" && <img src={address} alt={name} />}
            <a href={address} download className="cluster">
              <Download /> <span className="link prose">{name}</span>
              <span className="faint">{byteSize(size)}</span>
            </a>
          </li>
        );
      })}
    </ul>
  );
}
