import { TextField } from "@/shared/ui/fields";

export function NewPassword(props: { label?: string; hint?: string; optional?: boolean }) {
  return (
    <TextField
      label={props.label ?? "Password"}
      hint={props.hint ?? "At least 8 characters."}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required={!props.optional}
    />
  );
}
