import { useNavigate, useParams } from "@tanstack/react-router";
import { Bot, Pencil, SquareTerminal, Trash2 } from "lucide-react";
import { useState, type ReactElement } from "react";
import { useHost, useHostActions, type Host } from "@/features/fleet/hosts/model/api";
import { destination, HOST_LOOKS, isReached } from "@/features/fleet/hosts/model/words";
import { Compliance } from "@/features/fleet/hosts/ui/Compliance";
import { AgentDialog, HostDialog } from "@/features/fleet/hosts/ui/dialogs";
import { HostAccess } from "@/features/fleet/hosts/ui/HostAccess";
import { Hardenings } from "@/features/fleet/hosts/ui/Hardening";
import { Health } from "@/features/fleet/hosts/ui/Health";
import { duration } from "@/shared/lib/time";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { Facts, Page } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";

export function HostPage(): ReactElement {
  const query = useHost(useParams({ from: "/hosts/$hostId" }).hostId);
  const host = query.data;
  const uptime = host?.health?.uptime_seconds;
  return (
    <Page
      reading
      title={host?.name ?? "Host"}
      lede={host && destination(host)}
      actions={host && <Actions host={host} />}
    >
      <Loaded query={query}>
        {(found) => (
          <>
            <HostAccess host={found} />
            <Facts
              facts={{
                System: found.system,
                "Up for": uptime && duration(1000 * uptime),
                Checked: found.checked_at && <Ago time={found.checked_at} />,
                "Pinned key": !found.offered_fingerprint && found.fingerprint,
              }}
            />
            {(found.system !== null || isReached(found)) && (
              <>
                <Health host={found} />
                <Compliance host={found} />
                <Hardenings host={found} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ host }: { host: Host }) {
  const { check, openConsole, remove } = useHostActions(host.id);
  const [dialog, setDialog] = useState<"edit" | "agent">();
  const [confirmation, confirm] = useConfirm();
  const navigate = useNavigate();
  const close = () => setDialog(undefined);
  const join = ({ id }: { id: string }) =>
    void navigate({ to: "/runs/$runId", params: { runId: id } });
  return (
    <>
      <span role="status" aria-label="Host status">
        <Badge {...HOST_LOOKS[host.state]} />
      </span>
      <Button busy={check.isPending} onClick={() => check.mutate()}>
        Check now
      </Button>
      {isReached(host) && (
        <>
          <Button
            icon={SquareTerminal}
            busy={openConsole.isPending}
            onClick={() => openConsole.mutate(undefined, { onSuccess: join })}
          >
            Console
          </Button>
          <Button icon={Bot} onClick={() => setDialog("agent")}>
            Agent
          </Button>
        </>
      )}
      <Menu
        label={`Actions for ${host.name}`}
        items={[
          { label: "Edit", icon: Pencil, act: () => setDialog("edit") },
          {
            label: "Remove",
            icon: Trash2,
            danger: true,
            act: () =>
              confirm({
                title: `Remove ${host.name}?`,
                impact:
                  "Its pinned key and history go, and its console and agents stop. Nothing on the server changes.",
                verb: "Remove",
                act: () => void navigate({ to: "/hosts" }).then(() => remove.mutate()),
              }),
          },
        ]}
      />
      {confirmation}
      {dialog === "edit" && <HostDialog host={host} onClose={close} />}
      {dialog === "agent" && <AgentDialog host={host} onClose={close} />}
    </>
  );
}
