import type { Schemas } from "@/shared/api/client";
import { useGet } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { SecretDialog } from "@/shared/ui/SecretDialog";
import { useAddToken } from "../model/access";
import "./access.css";

export function TokenDialog({ onClose }: { onClose: () => void }) {
  const add = useAddToken();
  const known = useGet("/api/capabilities").data ?? [];
  if (add.data) {
    return (
      <SecretDialog
        title="The token"
        use="Use it as DALANG_TOKEN, or as a bearer token."
        secret={add.data.token}
        onClose={onClose}
      />
    );
  }

  function submit({ text, checked }: Submission) {
    const capabilities = known.map(({ name }) => name).filter(checked);
    add.mutate({ name: text("name"), days: Number(text("days")) || null, capabilities });
  }

  return (
    <FormDialog
      draft="new token"
      title="New token"
      description="It can do only what you tick."
      onClose={onClose}
      verb="Make the token"
      request={add}
      onSubmit={submit}
    >
      <div className="field-row">
        <TextField label="Name" name="name" maxLength={100} required />
        <SelectField label="Expires" name="days" defaultValue="90">
          <option value="1">In a day</option>
          <option value="30">In 30 days</option>
          <option value="90">In 90 days</option>
          <option value="365">In a year</option>
          <option value="">Never</option>
        </SelectField>
      </div>
      <Choices legend="Capabilities" among={known.filter(({ danger }) => !danger)} />
      <Choices legend="Dangerous ones" among={known.filter(({ danger }) => danger)} />
    </FormDialog>
  );
}

function Choices({ legend, among }: { legend: string; among: Schemas["CapabilityOut"][] }) {
  return (
    <fieldset className="capabilities">
      <legend className="eyebrow">{legend}</legend>
      {among.map(({ name, description }) => (
        <Checkbox key={name} name={name} label={name} hint={description} />
      ))}
    </fieldset>
  );
}
