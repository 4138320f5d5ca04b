import { useState } from "react";
import { toast } from "sonner";
import { Button } from "@/shared/ui/Button";
import { Options, SelectField, TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useChangePolicy, usePolicy, type Policy, type PolicyOwner } from "../model/api";
import { AUTO_MERGE, REPAIRERS } from "../model/words";
import { LandingFields, readLandingChoice } from "./LandingFields";

export function PolicyForm({ owner }: { owner: PolicyOwner }) {
  return (
    <Loaded query={usePolicy(owner)}>
      {(policy) => <Fields key={JSON.stringify(policy)} owner={owner} policy={policy} />}
    </Loaded>
  );
}

function Fields({ owner, policy }: { owner: PolicyOwner; policy: Policy }) {
  const change = useChangePolicy(owner);
  const [auto, setAuto] = useState(policy.auto);
  const save = (fields: object) =>
    void change.mutateAsync(fields).then(() => toast("Saved."), ignore);
  return (
    <Form
      draft={`landing policy ${JSON.stringify(owner)}`}
      aria-label="Landing policy"
      onSubmit={(fields) => {
        const { text } = fields;
        const all = { auto, branch: text("branch") || null, repair: text("repair") };
        // Only what differs, so that the rest stays inherited.
        const changed = Object.entries({ ...all, ...readLandingChoice(fields) }).filter(
          ([name, value]) => policy[name as keyof Policy] !== value,
        );
        save(Object.fromEntries(changed));
      }}
    >
      <div className="field-row">
        <SelectField
          label="Auto-merge"
          hint="Queues a task when its agent first finishes it. It needs a verify command."
          value={auto}
          onChange={({ target }) => setAuto(target.value as Policy["auto"])}
        >
          <Options of={AUTO_MERGE} />
        </SelectField>
        {auto === "branch" && (
          <TextField
            label="Branch"
            name="branch"
            mono
            required
            defaultValue={policy.branch ?? ""}
          />
        )}
      </div>
      <LandingFields usual={policy} />
      <SelectField
        label="After a conflict or a failed test"
        hint="An agent gets two tries at most."
        name="repair"
        defaultValue={policy.repair}
      >
        <Options of={REPAIRERS} />
      </SelectField>
      <ErrorNotice error={change.error} />
      <div className="form-actions reversed">
        <Button type="submit" busy={change.isPending}>
          Save the policy
        </Button>
        {"task_id" in owner && policy.own.length > 0 && (
          <Button onClick={() => save(Object.fromEntries(policy.own.map((name) => [name, null])))}>
            Follow the project
          </Button>
        )}
      </div>
    </Form>
  );
}

/** The form shows the error. */
const ignore = () => undefined;
