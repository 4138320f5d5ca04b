import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/shared/api/client";
import { useView } from "@/shared/lib/view";
import { Ago } from "@/shared/ui/Ago";
import { Options } from "@/shared/ui/fields";
import { FilterSelect, ResetFilters, SearchField } from "@/shared/ui/filters";
import { Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useAuditLog } from "../model/access";
import { EVENT_KINDS, readAccessView } from "../model/view";

export function AuditLog() {
  const [view, { change }] = useView(readAccessView);
  const { who, type, page } = view;
  return (
    <Section title="Audit log">
      <div className="filter-bar" role="search">
        <SearchField
          label="Who"
          placeholder="Search by email or token"
          maxLength={300}
          value={who}
          onChange={(who) => change({ who })}
        />
        <FilterSelect
          label="What"
          any="Everything"
          value={type}
          onChange={(type) => change({ type })}
        >
          <Options of={EVENT_KINDS} />
        </FilterSelect>
        <ResetFilters view={view} filters={["who", "type"]} onChange={change} />
      </div>
      <Loaded query={useAuditLog({ who, type, ...paging(page) })}>
        {({ items, total }) =>
          total === 0 ? (
            <p className="nothing">Nothing of that kind is on record.</p>
          ) : (
            <>
              <ul className="card rows">
                {items.map((entry) => (
                  <Row key={entry.id} entry={entry} />
                ))}
              </ul>
              <Pager page={page} total={total} onChange={(page) => change({ page })} />
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function Row({ entry }: { entry: Schemas["AuditEntry"] }) {
  const isRefusal = entry.type === "access.refused";
  const { request, reason } = entry.data;
  const details = Object.entries(entry.data)
    .filter(([name, value]) => value !== null && name !== "request" && !name.endsWith("_id"))
    .map(([name, value]) => `${name}: ${asText(value).slice(0, 200)}`)
    .join(" · ");
  const words = entry.type.replace(/[._]/g, " ");
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">
          {request ? (
            <code>{asText(request)}</code>
          ) : (
            words.charAt(0).toUpperCase() + words.slice(1)
          )}
        </p>
        {details && <p className="faint prose">{isRefusal ? asText(reason) : details}</p>}
        <p className="meta">
          <strong>{entry.actor.replace(/^\w+:/, "")}</strong>
          <span>{entry.via}</span>
          {entry.task_id && (
            <Link to="/tasks/$taskId" params={{ taskId: entry.task_id }} className="link">
              task {entry.task_id}
            </Link>
          )}
          <Ago time={entry.time} />
        </p>
      </div>
      {isRefusal && <Badge label="Refused" tone="failed" />}
    </li>
  );
}
