import { useNavigate } from "@tanstack/react-router";
import { AgentChoice, readChoice } from "@/features/runs/runs/ui/AgentChoice";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, TextArea, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { useHostActions, useSaveHost, type Host } from "../model/api";

export function HostDialog({ host, onClose }: { host?: Host; onClose: () => void }) {
  const save = useSaveHost(host?.id);
  const navigate = useNavigate();

  function submit({ text }: Submission) {
    const word = (name: string) => text(name).trim();
    const place = { address: word("address"), port: Number(word("port")), user: word("user") };
    save.mutate(
      { name: word("name"), key: word("key") || null, ...place },
      {
        onSuccess: ({ id }) => {
          onClose();
          void navigate({ to: "/hosts/$hostId", params: { hostId: id } });
        },
      },
    );
  }

  return (
    <FormDialog
      draft={`host ${host?.id}`}
      title={host ? `Edit ${host.name}` : "New host"}
      description="Dalang logs in only to a server that holds the key you have trusted."
      onClose={onClose}
      verb="Save"
      request={save}
      onSubmit={submit}
    >
      <div className="field-row">
        <TextField mono label="Name" name="name" defaultValue={host?.name} required />
        <TextField mono label="Address" name="address" defaultValue={host?.address} required />
      </div>
      <div className="field-row">
        <TextField mono label="User" name="user" defaultValue={host?.user ?? "root"} required />
        <TextField
          label="Port"
          name="port"
          type="number"
          defaultValue={host?.port ?? 22}
          required
        />
      </div>
      <TextField
        mono
        label="Login key"
        name="key"
        hint="Optional: the name of a file in the home’s ssh/ folder. Dalang makes one of its own."
        defaultValue={host?.key}
      />
    </FormDialog>
  );
}

export function AgentDialog({ host, onClose }: { host: Host; onClose: () => void }) {
  const { startAgent } = useHostActions(host.id);
  const navigate = useNavigate();

  function submit({ text, checked }: Submission) {
    const { agent, ...model } = readChoice(text);
    startAgent.mutate(
      { prompt: text("prompt"), unattended: checked("unattended"), agent: agent || null, ...model },
      { onSuccess: ({ id }) => void navigate({ to: "/runs/$runId", params: { runId: id } }) },
    );
  }

  return (
    <FormDialog
      draft={`host agent ${host.id}`}
      title={`An agent for ${host.name}`}
      description={`It runs on this machine, and sends commands to the host as ${host.user}. Each waits for you in the inbox.`}
      onClose={onClose}
      verb="Start"
      request={startAgent}
      onSubmit={submit}
    >
      <TextArea label="What should it do?" name="prompt" rows={4} required />
      <AgentChoice usual="The default" />
      <Checkbox
        label="Do not ask about each command"
        hint="A host has no snapshots: what a command destroys there is gone."
        name="unattended"
      />
    </FormDialog>
  );
}
