import { Link } from "@tanstack/react-router";
import { useDeferredValue, useState } from "react";
import type { Schemas } from "@/shared/api/client";
import { Ago } from "@/shared/ui/Ago";
import { SelectField, TextField } from "@/shared/ui/fields";
import { Section } from "@/shared/ui/layout";
import { Pager, paging } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useAuditLog } from "../model/access";

const KINDS = {
  "": "Everything",
  "access.refused": "Refusals",
  session: "Logins",
  user: "Users",
  token: "Tokens",
  setting: "Settings",
  project: "Projects",
  task: "Tasks",
  run: "Runs",
  landing: "Landings",
};

export function AuditLog() {
  const [wanted, setWanted] = useState({ who: "", type: "", page: 1 });
  const { page, ...filters } = useDeferredValue(wanted);
  const narrow = (by: object) => setWanted({ ...wanted, ...by, page: 1 });
  return (
    <Section title="Audit log">
      <div className="field-row">
        <TextField
          label="Who"
          type="search"
          placeholder="Email or token"
          maxLength={300}
          value={wanted.who}
          onChange={({ target }) => narrow({ who: target.value })}
        />
        <SelectField
          label="What"
          value={wanted.type}
          onChange={({ target }) => narrow({ type: target.value })}
        >
          {Object.entries(KINDS).map(([type, label]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </SelectField>
      </div>
      <Loaded query={useAuditLog({ ...filters, ...paging(page) })}>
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
              <Pager
                page={page}
                total={total}
                onChange={(turned) => setWanted({ ...wanted, page: turned })}
              />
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
