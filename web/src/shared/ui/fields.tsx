import clsx from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";
import { useFollowedDefault } from "../lib/useFollowedDefault";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface ControlProps {
  id: string;
  className: string;
  "aria-describedby"?: string;
}

interface FieldProps extends Labelled {
  saved: ComponentProps<"input">["defaultValue"];
  control: (props: ControlProps) => ReactNode;
}

function Field({ label, hint, saved, control }: FieldProps) {
  const id = useId();
  useFollowedDefault(id, saved);
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, className: "input", "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="faint">
          {hint}
        </p>
      )}
    </div>
  );
}

/** `mono` is for paths and commands, which a phone must not correct or capitalise. */
export function TextField({
  label,
  hint,
  mono,
  ...rest
}: Labelled & ComponentProps<"input"> & { mono?: boolean }) {
  const verbatim = mono && { autoCapitalize: "off", autoCorrect: "off", spellCheck: false };
  return (
    <Field
      label={label}
      hint={hint}
      saved={rest.defaultValue}
      control={(props) => (
        <input {...props} {...verbatim} {...rest} className={clsx("input", { mono })} />
      )}
    />
  );
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field
      label={label}
      hint={hint}
      saved={rest.defaultValue}
      control={(props) => <textarea {...props} {...rest} />}
    />
  );
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">) {
  return (
    <Field
      label={label}
      hint={hint}
      saved={rest.defaultValue}
      control={(props) => <select {...props} {...rest} />}
    />
  );
}

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  const id = useId();
  useFollowedDefault(id, rest.defaultChecked);
  return (
    <label className="check">
      <input id={id} type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <span className="faint">{hint}</span>}
      </span>
    </label>
  );
}

/** A select's options, from their labels by value. */
export function Options({ of }: { of: Record<string, string | { label: string }> }) {
  return Object.entries(of).map(([value, named]) => (
    <option key={value} value={value}>
      {typeof named === "string" ? named : named.label}
    </option>
  ));
}
