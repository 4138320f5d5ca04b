import { Pencil, Plus, ShieldOff } from "lucide-react";
import { useState } from "react";
import { MadeBy, Stopped } from "@/features/base/accounts/ui/Maker";
import { useMachines } from "@/features/fleet/machines/model/api";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button, IconButton } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { useConfirm } from "@/shared/ui/useConfirm";
import { useGrant, useGrants, type Grant } from "../model/api";
import { inWords, PERMISSIONS } from "../model/permissions";

/** The machines that may reach this one. Hidden until there is another. */
export function Grants() {
  const [grants, machines] = [useGrants().data, useMachines().data];
  const [editing, setEditing] = useState<Grant | "new">();
  if (!grants || !machines) return null;
  const free = machines
    .filter(({ name, is_self }) => !is_self && !grants.some(({ machine }) => machine === name))
    .map(({ name }) => name);
  if (grants.length + free.length === 0) return null;
  const allow = free.length > 0 && (
    <Button icon={Plus} onClick={() => setEditing("new")}>
      Allow a machine
    </Button>
  );
  return (
    <Section title="Remote control" aside={allow}>
      {grants.length === 0 ? (
        <p className="nothing">No other machine can reach the runs and questions here.</p>
      ) : (
        <ul className="card rows">
          {grants.map((grant) => (
            <Row key={grant.machine} grant={grant} onEdit={() => setEditing(grant)} />
          ))}
        </ul>
      )}
      {editing && (
        <GrantDialog
          grant={editing === "new" ? undefined : editing}
          free={free}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

function Row({ grant, onEdit }: { grant: Grant; onEdit: () => void }) {
  const { machine, capabilities, logs, granted_at } = grant;
  const end = useAction("delete", "/api/relay/grants/{machine}", { path: { machine } });
  const [confirmation, confirm] = useConfirm();
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">
          {machine} can {inWords(capabilities, logs)}
        </p>
        <p className="meta">
          <span>
            granted <Ago time={granted_at} />
          </span>
          <MadeBy made={grant} />
        </p>
        <Stopped made={grant} remedy="Save it again to take it over." />
      </div>
      <IconButton label={`Change the grant of ${machine}`} icon={Pencil} onClick={onEdit} />
      <IconButton
        label={`End the grant of ${machine}`}
        icon={ShieldOff}
        onClick={() =>
          confirm({
            title: `End the grant of ${machine}?`,
            impact: "The terminals that it has open here close. The runs go on, and so does sync.",
            verb: "End the grant",
            act: () => end.mutate(),
          })
        }
      />
      {confirmation}
    </li>
  );
}

interface GrantDialogProps {
  grant?: Grant;
  /** The machines that have none yet. */
  free: string[];
  onClose: () => void;
}

function GrantDialog({ grant, free, onClose }: GrantDialogProps) {
  const give = useGrant();
  function submit({ text, checked }: Submission) {
    const capabilities = PERMISSIONS.map(({ capability }) => capability).filter(checked);
    const machine = grant?.machine ?? text("machine");
    give.mutate({ machine, capabilities, logs: checked("logs") }, { onSuccess: onClose });
  }
  return (
    <FormDialog
      draft={null}
      title={grant ? `What ${grant.machine} may do here` : "Allow a machine"}
      description="It will see this machine’s runs, terminals and questions. Let it answer or type only if you would give it a shell."
      onClose={onClose}
      verb={grant ? "Save" : "Allow"}
      request={give}
      onSubmit={submit}
    >
      {!grant && (
        <SelectField label="Machine" name="machine">
          {free.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      )}
      {PERMISSIONS.map(({ capability, label }) => (
        <Checkbox
          key={capability}
          name={capability}
          label={label}
          defaultChecked={grant?.capabilities.includes(capability)}
        />
      ))}
      <Checkbox name="logs" label="Collect this server’s log" defaultChecked={grant?.logs} />
    </FormDialog>
  );
}
