import { useAction } from "@/shared/api/hooks";
import { splitList } from "@/shared/lib/text";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { SecretDialog } from "@/shared/ui/SecretDialog";
import type { Membership } from "../model/api";

interface Closing {
  onClose: () => void;
}

const NAME = {
  mono: true,
  name: "name",
  pattern: "[A-Za-z0-9][A-Za-z0-9\\-]{0,39}",
  title: "Letters, digits and dashes",
};

export function HubDialog({ member, onClose }: Closing & { member?: Membership }) {
  const start = useAction("post", "/api/hub", { inline: true });
  const isOpen = !!member && member.hub_address !== "127.0.0.1";

  function submit({ text, checked }: Submission) {
    start.mutate(
      {
        name: text("name") || null,
        host: checked("open") ? "0.0.0.0" : "127.0.0.1",
        address: (checked("open") && text("address")) || null,
        port: Number(text("port")),
      },
      { onSuccess: onClose },
    );
  }

  return (
    <FormDialog
      draft="hub"
      title={member ? "The hub’s address" : "Start a hub"}
      description={
        member
          ? "After a change, machines that knew the old address need a new invitation."
          : "Choose a machine that is usually on. It needs nats-server installed."
      }
      onClose={onClose}
      verb={member ? "Save" : "Start"}
      request={start}
      onSubmit={submit}
    >
      {!member && <TextField {...NAME} label="This machine’s name" hint="Empty: its host name." />}
      <Checkbox
        label="Let other computers connect"
        name="open"
        hint="It then listens on every address, for invited machines only, over TLS."
        defaultChecked={isOpen}
      />
      <TextField
        mono
        label="Where they reach this one"
        name="address"
        hint="A name or an IP address. Empty: its host name."
        defaultValue={isOpen ? (member.hub_address ?? "") : ""}
      />
      <TextField
        label="Port"
        name="port"
        type="number"
        min={0}
        max={65535}
        defaultValue={member?.hub_port ?? 4222}
        required
      />
    </FormDialog>
  );
}

export function JoinDialog({ onClose }: Closing) {
  const join = useAction("post", "/api/hub/join", { inline: true });
  return (
    <FormDialog
      draft={null}
      title="Join a hub"
      description="This machine’s projects, tasks, cards and tickets go to every machine there, and theirs come here."
      onClose={onClose}
      verb="Join"
      request={join}
      onSubmit={({ text }) => join.mutate({ code: text("code") }, { onSuccess: onClose })}
    >
      <TextArea
        label="Invitation"
        name="code"
        rows={5}
        spellCheck={false}
        hint="From “Invite a machine”, where the hub runs."
        required
      />
    </FormDialog>
  );
}

export function ClusterDialog({ onClose }: Closing) {
  const use = useAction("post", "/api/hub/cluster", { inline: true });

  function submit({ text }: Submission) {
    use.mutate(
      {
        name: text("name"),
        urls: splitList(text("urls")),
        password: text("password"),
        certificate: text("certificate") || null,
        replicas: Number(text("replicas")),
      },
      { onSuccess: onClose },
    );
  }

  return (
    <FormDialog
      draft="cluster"
      title="Use your own NATS cluster"
      description="It needs JetStream, and a user for each machine."
      onClose={onClose}
      verb="Connect"
      request={use}
      onSubmit={submit}
    >
      <TextField
        mono
        label="Addresses"
        name="urls"
        data-secret
        hint="Such as tls://a:4222 tls://b:4222"
        required
      />
      <TextField {...NAME} label="This machine’s name" hint="It is also its NATS user." required />
      <TextField label="Password" name="password" type="password" autoComplete="off" required />
      <TextField
        label="Copies of the backlog"
        name="replicas"
        type="number"
        min={1}
        max={5}
        hint="With 3, it survives the loss of a node. The first machine decides."
        defaultValue={1}
        required
      />
      <TextArea
        label="Certificate authority"
        name="certificate"
        rows={3}
        spellCheck={false}
        hint="As PEM. Empty: those that the system trusts."
      />
    </FormDialog>
  );
}

export function InviteDialog({ onClose }: Closing) {
  const invite = useAction("post", "/api/machines", { inline: true });
  if (invite.data) {
    const { name, code, loopback } = invite.data;
    const reach = loopback ? " The hub lets no other computer connect yet." : "";
    return (
      <SecretDialog
        title={`The invitation for ${name}`}
        use={`Paste it into “Join a hub” there. It is that machine’s password.${reach}`}
        secret={code}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      draft="invite a machine"
      title="Invite a machine"
      description="It will be able to read, edit and delete the whole backlog."
      onClose={onClose}
      verb="Invite"
      request={invite}
      onSubmit={({ text }) => invite.mutate({ name: text("name") })}
    >
      <TextField {...NAME} label="Its name" hint="Such as laptop." required />
    </FormDialog>
  );
}
