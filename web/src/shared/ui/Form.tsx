import type { ComponentProps, ReactNode } from "react";
import { Button } from "./Button";
import { ErrorNotice } from "./status";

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

export interface SubmitProps {
  verb: ReactNode;
  /** What the form sends. Its error shows above the button. */
  request: { isPending: boolean; error: Error | null };
}

export function Submit({ verb, request }: SubmitProps) {
  return (
    <>
      <ErrorNotice error={request.error} />
      <div className="form-actions">
        <Button type="submit" variant="primary" busy={request.isPending}>
          {verb}
        </Button>
      </div>
    </>
  );
}
