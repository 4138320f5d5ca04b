import { useState } from "react";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Dialog, FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { CodeBlock, Facts } from "@/shared/ui/layout";
import type { Assistant } from "../model/admin";

/** Sets a user up, or changes `assistant`. */
export function AssistantDialog({
  assistant,
  onClose,
}: {
  assistant?: Assistant;
  onClose: () => void;
}) {
  const provision = useAction("post", "/api/assistants", { inline: true });
  const [opened] = useState(assistant);
  if (provision.data) return <Handover made={provision.data} onClose={onClose} />;

  function save({ text, checked }: Submission) {
    const given = (name: string) => text(name).trim() || undefined;
    // Only what was changed here is sent, so that nothing else is written over.
    const quota = (name: "daily_quota" | "max_quota") => {
      const typed = given(name) ? Number(text(name)) : null;
      return typed === opened?.[name] ? undefined : typed;
    };
    const ranDaily = opened?.next_run_at !== null;
    const renewed = { new_token: checked("new_token"), new_vnc_secret: checked("new_vnc_secret") };
    provision.mutate(
      {
        email: assistant?.email ?? text("email"),
        password: text("password") || undefined,
        only_new: !assistant,
        user_id: given("user_id"),
        base_url: given("base_url"),
        api_key: given("api_key"),
        vnc_url: given("vnc_url"),
        daily_quota: quota("daily_quota"),
        max_quota: quota("max_quota"),
        daily_run: checked("daily_run") === ranDaily ? undefined : !ranDaily,
        ...renewed,
      },
      {
        onSuccess: ({ vnc_secret }) => assistant && !renewed.new_token && !vnc_secret && onClose(),
      },
    );
  }

  return (
    <FormDialog
      draft={`assistant ${assistant?.email}`}
      title={assistant?.email ?? "Set up a user"}
      onClose={onClose}
      description={
        assistant
          ? "Addresses and keys are not shown. Leave one blank to keep it."
          : "A blank address or key means the shared one."
      }
      verb="Save"
      request={provision}
      onSubmit={save}
    >
      {!assistant && (
        <>
          <TextField label="Email" name="email" type="email" required />
          <div className="field-row wordy">
            <TextField
              label="Password"
              name="password"
              type="password"
              autoComplete="new-password"
              hint="If they have no login yet."
            />
            <TextField
              label="Or their id in your application"
              name="user_id"
              mono
              hint="The sub of its JWTs."
            />
          </div>
        </>
      )}
      <div className="field-row wordy">
        <TextField
          label="Hermes’s address"
          name="base_url"
          mono
          placeholder="http://10.0.0.7:8642"
        />
        <TextField label="Its API key" name="api_key" type="password" autoComplete="new-password" />
      </div>
      <TextField
        label="Remote screen"
        name="vnc_url"
        data-secret
        mono
        placeholder="wss://screen.example.com/websockify"
      />
      <div className="field-row">
        <TextField
          label="Applications a day"
          name="daily_quota"
          type="number"
          min={0}
          placeholder="5"
          defaultValue={opened?.daily_quota}
        />
        <TextField
          label="In 30 days"
          name="max_quota"
          type="number"
          min={0}
          placeholder="150"
          defaultValue={opened?.max_quota}
        />
      </div>
      <div>
        <Checkbox
          label="Run every day"
          name="daily_run"
          defaultChecked={opened?.next_run_at !== null}
        />
        {assistant && <Checkbox label="Replace the machine’s token" name="new_token" />}
        {assistant && <Checkbox label="Replace the screen’s secret" name="new_vnc_secret" />}
      </div>
    </FormDialog>
  );
}

function Handover({ made, onClose }: { made: Schemas["Provisioned"]; onClose: () => void }) {
  return (
    <Dialog
      title="For their machine"
      description="A VNC secret is shown only now."
      onClose={onClose}
    >
      <Facts
        facts={{
          "User id": <code>{made.user_id}</code>,
          Token: <code>{made.internal_token}</code>,
          "VNC secret": made.vnc_secret && <code>{made.vnc_secret}</code>,
        }}
      />
      <p>This writes the skill for their Hermes, with the token in it:</p>
      <CodeBlock>{`dalang assistant kit kit --user ${made.user_id}`}</CodeBlock>
      <div className="form-actions">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
