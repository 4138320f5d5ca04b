import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useHosts, type Host } from "@/features/fleet/hosts/model/api";
import { destination, HOST_LOOKS } from "@/features/fleet/hosts/model/words";
import { HostDialog } from "@/features/fleet/hosts/ui/dialogs";
import { plural } from "@/shared/lib/text";
import { Button } from "@/shared/ui/Button";
import { Page } from "@/shared/ui/layout";
import { Empty, Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";

export function HostsPage(): ReactElement {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      New host
    </Button>
  );
  return (
    <Page reading title="Hosts" lede="Servers that Dalang watches over SSH." actions={add}>
      <Loaded query={useHosts()}>
        {(hosts) =>
          hosts.length === 0 ? (
            <Empty title="No hosts yet">
              Add a server to chart its health, audit and harden it, and open a console or an agent
              on it. Nothing is installed there.
            </Empty>
          ) : (
            <ul className="card rows">
              {hosts.map((host) => (
                <Row key={host.id} host={host} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && <HostDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Row({ host }: { host: Host }) {
  return (
    <li className="row">
      <div className="grow">
        <Link to="/hosts/$hostId" params={{ hostId: host.id }} className="row-link">
          {host.name}
        </Link>
        <p className="meta">
          <span>{destination(host)}</span>
          {(["load", "memory", "disk"] as const).map((figure) => {
            const value = host.health?.[figure];
            return value != null && <span key={figure}>{`${figure} ${Math.round(value)}%`}</span>;
          })}
          {!!host.failing && <span>{plural(host.failing, "failing check")}</span>}
        </p>
      </div>
      <Badge {...HOST_LOOKS[host.state]} />
    </li>
  );
}
