import { SelectField, TextArea } from "@/shared/ui/fields";

/** The named fields of a payload. Its first is the form's own "Details". */
export function PayloadFields(props: { names: string[]; payload?: Record<string, string> }) {
  const { names, payload = {} } = props;
  return (
    <>
      {names.includes("severity") && (
        <SelectField
          label="Severity"
          name="severity"
          defaultValue={payload.severity}
          hint="It sets the priority."
        >
          <option value="">Not known</option>
          <option>minor</option>
          <option>major</option>
          <option>critical</option>
        </SelectField>
      )}
      {names.includes("done_when") && (
        <TextArea
          label="Done when"
          name="done_when"
          rows={2}
          defaultValue={payload.done_when}
          hint="The agent is sent back to work until a judge finds that this holds."
        />
      )}
      {names.includes("constraints") && (
        <TextArea
          label="Constraints"
          name="constraints"
          rows={2}
          defaultValue={payload.constraints}
        />
      )}
    </>
  );
}
