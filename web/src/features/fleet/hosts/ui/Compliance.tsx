import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { dayAndTime } from "@/shared/lib/time";
import { Button } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Pager } from "@/shared/ui/Pager";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { Ticks } from "@/shared/ui/Ticks";
import { useAudits, useHostActions, type Audit, type Host } from "../model/api";
import { isReached, ITEM_LOOKS } from "../model/words";
import { HardenDialog } from "./Hardening";

type Item = Audit["items"][number];
const having = (audit: Audit, state: Item["state"]) => audit.items.filter((i) => i.state === state);

export function Compliance({ host }: { host: Host }) {
  const { audit } = useHostActions(host.id);
  const latest = useAudits(host.id, 1);
  const [hardening, setHardening] = useState<Item[]>();
  const newest = latest.data?.items[0];
  const fixable = newest ? having(newest, "fail").filter((item) => item.can_harden) : [];
  const actions = isReached(host) && (
    <div className="cluster">
      <Button busy={audit.isPending} onClick={() => audit.mutate()}>
        Audit now
      </Button>
      {fixable.length > 0 && (
        <Button icon={ShieldCheck} onClick={() => setHardening(fixable)}>
          Harden
        </Button>
      )}
    </div>
  );
  return (
    <Section title="Checklist" aside={actions}>
      <Loaded query={latest}>
        {() =>
          newest ? (
            <>
              <Items items={[...having(newest, "fail"), ...having(newest, "unknown")]} />
              <details className="card padded">
                <summary>{having(newest, "pass").length} that pass</summary>
                <Items items={having(newest, "pass")} />
              </details>
              <History host={host} />
            </>
          ) : (
            <p className="nothing">It is audited as soon as Dalang can log in.</p>
          )
        }
      </Loaded>
      {hardening && (
        <HardenDialog host={host} offered={hardening} onClose={() => setHardening(undefined)} />
      )}
    </Section>
  );
}

function Items({ items }: { items: Item[] }) {
  if (items.length === 0) return null;
  return (
    <ul className="card rows">
      {items.map((item) => (
        <li key={item.id} className="row">
          <div className="grow">
            <p>{item.title}</p>
            <p className="meta">
              <span>{item.found}</span>
              {item.state === "fail" && (
                <span>
                  <Ticks text={item.remedy} />
                </span>
              )}
            </p>
          </div>
          <Badge {...ITEM_LOOKS[item.state]} />
        </li>
      ))}
    </ul>
  );
}

function History({ host }: { host: Host }) {
  const [page, setPage] = useState(1);
  return (
    <details className="card padded">
      <summary>History of audits</summary>
      <Loaded query={useAudits(host.id, page)}>
        {({ items: audits, total }) => (
          <>
            <ul className="rows">
              {audits.map((audit, index) => (
                <li key={audit.id} className="row">
                  <div className="grow">
                    <p>{dayAndTime(audit.time)}</p>
                    <p className="meta">
                      {differences(audit, audits[index + 1]).map((text) => (
                        <span key={text}>{text}</span>
                      ))}
                    </p>
                  </div>
                  <span className="faint">{having(audit, "fail").length} failing</span>
                </li>
              ))}
            </ul>
            <Pager page={page} total={total} onChange={setPage} />
          </>
        )}
      </Loaded>
    </details>
  );
}

/** With no audit before it on the page, what fails. */
function differences(audit: Audit, before: Audit | undefined): string[] {
  const stateBefore = (id: string) => before?.items.find((item) => item.id === id)?.state;
  return (before ? audit.items : having(audit, "fail"))
    .filter(({ id, state }) => stateBefore(id) !== state)
    .map(({ title, state }) => `${ITEM_LOOKS[state].label}: ${title}`);
}
