import { useState } from "react";
import { toast } from "sonner";
import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextArea } from "@/shared/ui/fields";
import { useHasLanded, type Decision } from "../model/api";

export function OverrideDialog({ decision, onClose }: { decision: Decision; onClose: () => void }) {
  const override = useAction("post", "/api/lead/decisions/{decision_id}/override", {
    path: { decision_id: decision.id },
    inline: true,
  });
  const [choices, setChoices] = useState<string[]>([]);
  const hasLanded = useHasLanded(decision.task_id);
  const several = decision.max_choices > 1;
  const toggle = (label: string) =>
    choices.includes(label) ? choices.filter((each) => each !== label) : [...choices, label];
  const submit = (text: string, then: Schemas["Override"]["then"]) =>
    override.mutate(
      { choices, text, then },
      {
        onSuccess: ({ overrides }) => {
          toast(overrides.at(-1)?.effect);
          onClose();
        },
      },
    );
  return (
    <FormDialog
      draft={`override ${decision.id}`}
      title="Your decision"
      description={decision.question}
      onClose={onClose}
      verb="Send"
      request={override}
      onSubmit={({ text }) =>
        submit(text("text"), (text("then") || null) as Schemas["Override"]["then"])
      }
    >
      <fieldset className="stack tight" aria-label="Options">
        {decision.options.map(({ label, description }, index) => (
          <Checkbox
            key={index}
            type={several ? "checkbox" : "radio"}
            name="choice"
            label={label}
            hint={description}
            checked={choices.includes(label)}
            onChange={() => setChoices(several ? toggle(label) : [label])}
          />
        ))}
      </fieldset>
      <TextArea label="In your own words" name="text" rows={3} />
      {hasLanded && (
        <SelectField label="Its task has landed already" name="then">
          <option value="follow-up">Add a follow-up task with my answer</option>
          {hasLanded === "revertable" && <option value="revert">Revert its work</option>}
          <option value="">Only record my answer</option>
        </SelectField>
      )}
    </FormDialog>
  );
}
