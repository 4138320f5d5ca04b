import { Plus, Unplug } from "lucide-react";
import { useState } from "react";
import { MadeBy, Stopped } from "@/features/base/accounts/ui/Maker";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button, IconButton } from "@/shared/ui/Button";
import { Section } from "@/shared/ui/layout";
import { Loaded } from "@/shared/ui/states";
import { Badge, type Look } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useMachines, type Machine, type Membership } from "../model/api";
import { InviteDialog } from "./dialogs";

const LOOKS: Record<Machine["state"], Look> = {
  online: { label: "Online", tone: "complete" },
  offline: { label: "Offline", tone: "attention" },
  invited: { label: "Invited", tone: "quiet" },
  unknown: { label: "Unknown", tone: "quiet" },
};

export function MachineList({ member }: { member: Membership }) {
  const [inviting, setInviting] = useState(false);
  const invite = member.runs_hub && (
    <Button icon={Plus} onClick={() => setInviting(true)}>
      Invite a machine
    </Button>
  );
  return (
    <Section title="Its machines" aside={invite}>
      <Loaded query={useMachines()}>
        {(machines) => (
          <ul className="card rows">
            {machines.map((machine) => (
              <Row key={machine.name} machine={machine} />
            ))}
          </ul>
        )}
      </Loaded>
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </Section>
  );
}

function Row({ machine }: { machine: Machine }) {
  const { name, state, since, shares, work_for, labels } = machine;
  const revoke = useAction("delete", "/api/machines/{name}", { path: { name } });
  const [confirmation, confirm] = useConfirm();
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{name}</p>
        <p className="meta">
          {machine.is_self && <span>this machine</span>}
          {state === "offline" && since && (
            <span>
              went <Ago time={since} />
            </span>
          )}
          {machine.version && <span>version {machine.version}</span>}
          {shares.length > 0 && <span>shares {shares.join(", ")}</span>}
          {work_for.length > 0 && (
            <span>works for {work_for.includes("*") ? "anyone" : work_for.join(", ")}</span>
          )}
          {labels.length > 0 && <span>has {labels.join(", ")}</span>}
          {machine.revocable && <MadeBy made={machine} verb="invited" />}
        </p>
        <Stopped made={machine} remedy="Revoke it, and invite it again." />
      </div>
      <Badge {...LOOKS[state]} />
      {machine.revocable && (
        <IconButton
          label={`Revoke ${name}`}
          icon={Unplug}
          onClick={() =>
            confirm({
              title: `Revoke ${name}?`,
              impact: "It is cut off from the hub at once, and keeps its copy of the backlog.",
              verb: "Revoke",
              act: () => revoke.mutate(),
            })
          }
        />
      )}
      {confirmation}
    </li>
  );
}
