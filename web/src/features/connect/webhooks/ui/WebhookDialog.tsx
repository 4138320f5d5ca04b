import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { useGet } from "@/shared/api/hooks";
import { splitList } from "@/shared/lib/text";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { Facts } from "@/shared/ui/layout";
import { SecretDialog } from "@/shared/ui/SecretDialog";
import { useSaveWebhook, type Webhook } from "../model/api";

export function WebhookDialog({ webhook, onClose }: { webhook?: Webhook; onClose: () => void }) {
  const save = useSaveWebhook(webhook?.id);
  const catalog = useGet("/api/webhook-events").data ?? [];
  if (save.data) return <WebhookSecret secret={save.data} onClose={onClose} />;

  function submit({ text }: Submission) {
    const lists = {
      events: splitList(text("events")),
      allowed_networks: splitList(text("allowed_networks")),
    };
    save.mutate(
      { url: text("url"), project: text("project") || null, ...lists },
      { onSuccess: (secret) => secret ?? onClose() },
    );
  }

  return (
    <FormDialog
      draft={`webhook ${webhook?.id}`}
      title={webhook ? "Edit webhook" : "New webhook"}
      description="Each event is posted to it, signed as Standard Webhooks describes."
      onClose={onClose}
      verb="Save"
      request={save}
      onSubmit={submit}
    >
      {/* A chat service’s address holds its token. */}
      <TextField mono data-secret label="Address" name="url" defaultValue={webhook?.url} required />
      <SelectField
        label="Project"
        name="project"
        defaultValue={webhook?.project_id ?? ""}
        disabled={!!webhook}
      >
        <option value="">All projects</option>
        <ProjectOptions />
      </SelectField>
      <TextField
        mono
        label="Events"
        name="events"
        hint="Such as task.* landing.changed. Empty means all."
        defaultValue={webhook?.events.join(" ")}
      />
      <details className="card padded">
        <summary>The events and their fields</summary>
        <Facts
          facts={Object.fromEntries(
            catalog.map(({ type, description, fields }) => [
              type,
              <>
                {description} <span className="faint">{fields.join(", ")}</span>
              </>,
            ]),
          )}
        />
      </details>
      <TextField
        mono
        label="Private addresses to allow"
        name="allowed_networks"
        hint="Only if the receiver is on this machine or your own network, such as 127.0.0.1."
        defaultValue={webhook?.allowed_networks.join(" ")}
      />
    </FormDialog>
  );
}

export function WebhookSecret(props: { secret: string; onClose: () => void }) {
  return <SecretDialog title="Its secret" use="Give it to the receiver." {...props} />;
}
