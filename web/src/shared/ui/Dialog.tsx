import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import type { ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { Form, Submit, type FormProps, type SubmitProps } from "./Form";

interface DialogProps {
  title: string;
  description: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. On a phone it is a sheet at the bottom. */
export function Dialog({ title, description, onClose, children }: DialogProps) {
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="overlay" />
        <Primitive.Content className="dialog stack">
          <div className="stack tight">
            <Primitive.Title>{title}</Primitive.Title>
            <Primitive.Description className="lede prose">{description}</Primitive.Description>
          </div>
          {children}
          <IconButton className="dialog-close" label="Close" icon={X} onClick={onClose} />
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

type FormDialogProps = DialogProps & SubmitProps & Pick<FormProps, "draft" | "onSubmit">;

export function FormDialog(props: FormDialogProps) {
  const { title, description, onClose, draft, onSubmit, children, ...submit } = props;
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <Form draft={draft} onSubmit={onSubmit}>
        {children}
        <Submit {...submit} />
      </Form>
    </Dialog>
  );
}

export interface Confirmation {
  title: string;
  /** What will change, and what is kept. */
  impact: string;
  verb: string;
  act: () => void;
}

export function ConfirmDialog({
  title,
  impact,
  verb,
  act,
  onClose,
}: Confirmation & { onClose: () => void }) {
  return (
    <Dialog title={title} description={impact} onClose={onClose}>
      <div className="form-actions">
        <Button onClick={onClose}>Not now</Button>
        <Button
          variant="danger"
          onClick={() => {
            act();
            onClose();
          }}
        >
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}
