import { createContext, use, useRef, type ComponentProps, type ReactNode } from "react";
import { noteLabels } from "../lib/labels";
import { useDraft } from "../lib/useDraft";
import { useSinglePress } from "../lib/useSinglePress";
import { Button } from "./Button";
import { ErrorNotice } from "./status";

export interface Submission {
  /** A field's text, as typed. */
  text: (name: string) => string;
  checked: (name: string) => boolean;
}

export interface FormProps extends Omit<ComponentProps<"form">, "onSubmit" | "ref"> {
  /**
   * The name under which typed text is kept until it is sent: what the form is for, and about
   * what. Null keeps nothing. Nor is a password kept, or a field marked `data-secret`.
   */
  draft: string | null;
  /** Its text cannot be taken for a saved value, so it comes back without a note. */
  plainlyUnsent?: boolean;
  onSubmit: (fields: Submission) => void;
}

/** The note on restored text, for pages in another language. */
export const DraftWords = createContext({
  restored: "Your unsent text is back.",
  fields: "Not saved yet:",
  discard: "Discard",
});

/** A form with uncontrolled fields. Ctrl+Enter submits it from anywhere, as its first button. */
export function Form({ draft, plainlyUnsent, onSubmit, children, ...rest }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const { discard, restored, sending } = useDraft(draft, form);
  const { press, touched } = useSinglePress();
  const words = use(DraftWords);
  return (
    <form
      key={draft}
      ref={form}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const { submitter } = event.nativeEvent;
        const data = new FormData(event.currentTarget, submitter);
        const fields: Submission = {
          text: (name) => (data.get(name) as string | null) ?? "",
          checked: (name) => data.has(name),
        };
        noteLabels(event.currentTarget);
        press(submitter, () => sending(() => onSubmit(fields)));
      }}
      onInput={touched}
      onClick={({ target }) => (target as Element).closest("[type=submit]") ?? touched()}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
          event.preventDefault();
          event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
        }
      }}
      {...rest}
    >
      {discard && !plainlyUnsent && (
        <div className="notice unsent-note" data-tone="attention">
          <div className="prose">
            <span>{words.restored}</span>
            {restored.length > 0 && <span>{` ${words.fields} ${restored.join(", ")}.`}</span>}
          </div>
          <Button variant="quiet" onClick={discard}>
            {words.discard}
          </Button>
        </div>
      )}
      {children}
    </form>
  );
}

export interface SubmitProps {
  verb: ReactNode;
  /** What the form sends. Its error shows above the button. */
  request: { isPending: boolean; error: Error | null };
  variant?: "primary" | "danger";
  disabled?: boolean;
}

export function Submit({ verb, request, variant = "primary", disabled }: SubmitProps) {
  return (
    <>
      <ErrorNotice error={request.error} />
      <div className="form-actions">
        <Button type="submit" variant={variant} busy={request.isPending} disabled={disabled}>
          {verb}
        </Button>
      </div>
    </>
  );
}
