import type { ComponentProps } from "react";

export interface Submission {
  /** A field's text, as typed. */
  text: (name: string) => string;
  checked: (name: string) => boolean;
}

/** A form with uncontrolled fields. Ctrl+Enter submits it from anywhere, as its first button. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: (fields: Submission) => void }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget, event.nativeEvent.submitter);
        onSubmit({
          text: (name) => (data.get(name) as string | null) ?? "",
          checked: (name) => data.has(name),
        });
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
          event.preventDefault();
          event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
        }
      }}
      {...rest}
    />
  );
}
