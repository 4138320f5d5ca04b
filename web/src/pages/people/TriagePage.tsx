import { ArrowLeft, Settings2 } from "lucide-react";
import { useState, type ReactElement } from "react";
import { ProjectFilter } from "@/features/base/projects/ui/ProjectFilter";
import { useDesks, useTicket, useTickets } from "@/features/people/tickets/model/api";
import { readTriageView, type TriageView } from "@/features/people/tickets/model/view";
import { DeskDialog } from "@/features/people/tickets/ui/DeskDialog";
import { DeskStatus } from "@/features/people/tickets/ui/DeskStatus";
import { TICKET_LOOKS, TicketList } from "@/features/people/tickets/ui/TicketList";
import { TicketView } from "@/features/people/tickets/ui/TicketView";
import { useView } from "@/shared/lib/view";
import { Button } from "@/shared/ui/Button";
import { Options } from "@/shared/ui/fields";
import { FilterSelect, ResetFilters, SearchField } from "@/shared/ui/filters";
import { Page, Section } from "@/shared/ui/layout";
import { Pager } from "@/shared/ui/Pager";
import { Empty, Loaded } from "@/shared/ui/states";
import "@/features/people/tickets/ui/tickets.css";

const { new: unseen, ...decided } = TICKET_LOOKS;

export function TriagePage(): ReactElement {
  const [view, { change }] = useView(readTriageView);
  return view.ticket ? (
    <OneTicket
      key={view.ticket}
      id={view.ticket}
      onBack={() => change({ ticket: undefined, page: view.page })}
    />
  ) : (
    <Queue view={view} onChange={change} />
  );
}

function OneTicket({ id, onBack }: { id: string; onBack: () => void }) {
  const query = useTicket(id);
  const back = (
    <Button icon={ArrowLeft} onClick={onBack}>
      Triage
    </Button>
  );
  return (
    <Page reading title={query.data?.title ?? "Ticket"} actions={back}>
      <Loaded query={query}>{(ticket) => <TicketView ticket={ticket} onGone={onBack} />}</Loaded>
    </Page>
  );
}

function Queue({ view, onChange }: { view: TriageView; onChange: (change: TriageView) => void }) {
  const desks = useDesks().data ?? [];
  const open = desks.filter((desk) => desk.help_center || desk.github_issues);
  const [choosing, setChoosing] = useState(false);
  const filtered = view.q ?? view.project ?? view.state;
  return (
    <Page
      reading
      title="Triage"
      lede="What people outside ask for, from a help center or GitHub."
      actions={
        <Button icon={Settings2} disabled={desks.length === 0} onClick={() => setChoosing(true)}>
          Sources
        </Button>
      }
    >
      <div className="stack">
        <div className="filter-bar" role="search">
          <SearchField
            label="Search tickets"
            placeholder="Search titles, text and senders"
            value={view.q}
            onChange={(q) => onChange({ q })}
          />
          <ProjectFilter
            label="Project filter"
            value={view.project}
            onChange={(project) => onChange({ project })}
          />
          <FilterSelect
            label="State"
            any={unseen.label}
            value={view.state}
            onChange={(state) => onChange({ state })}
          >
            <Options of={{ ...decided, all: "Any state" }} />
          </FilterSelect>
          <ResetFilters view={view} filters={["q", "project", "state"]} onChange={onChange} />
        </div>
        <Loaded query={useTickets(view)}>
          {({ items, total }) => (
            <>
              {items.length > 0 && <TicketList tickets={items} />}
              {total === 0 && (
                <Empty title={filtered ? "No ticket matches" : "Nothing waits"}>
                  {filtered
                    ? "Change the search or the filters."
                    : open.length === 0 &&
                      "Switch on a help center or GitHub issues under Sources."}
                </Empty>
              )}
              <Pager page={view.page} total={total} onChange={(page) => onChange({ page })} />
            </>
          )}
        </Loaded>
      </div>
      {open.length > 0 && (
        <Section title="Sources">
          <ul className="card rows">
            {open.map((desk) => (
              <DeskStatus key={desk.project_id} desk={desk} />
            ))}
          </ul>
        </Section>
      )}
      {choosing && (
        <DeskDialog desks={desks} project={view.project} onClose={() => setChoosing(false)} />
      )}
    </Page>
  );
}
