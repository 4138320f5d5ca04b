import { useState } from "react";
import { toast } from "sonner";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, TextArea } from "@/shared/ui/fields";
import { useOverride, type Decision } from "../model/api";

export function OverrideDialog({ decision, onClose }: { decision: Decision; onClose: () => void }) {
  const override = useOverride(decision.id);
  const [choices, setChoices] = useState<string[]>([]);
  const several = decision.max_choices > 1;
  const toggle = (label: string) =>
    choices.includes(label) ? choices.filter((each) => each !== label) : [...choices, label];
  const submit = (text: string) =>
    override.mutate(
      { choices, text },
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
      onSubmit={({ text }) => submit(text("text"))}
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
    </FormDialog>
  );
}
