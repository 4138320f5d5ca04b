import { Copy } from "lucide-react";
import { toast } from "sonner";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { CodeBlock } from "./layout";

interface SecretDialogProps {
  title: string;
  /** What to do with it. */
  use: string;
  secret: string;
  onClose: () => void;
}

export function SecretDialog({ title, use, secret, onClose }: SecretDialogProps) {
  return (
    <Dialog title={title} description={`${use} It is shown only now.`} onClose={onClose}>
      <CodeBlock>{secret}</CodeBlock>
      <div className="form-actions">
        {window.isSecureContext && (
          <Button
            icon={Copy}
            onClick={() => void navigator.clipboard.writeText(secret).then(() => toast("Copied."))}
          >
            Copy
          </Button>
        )}
        <Button variant="primary" onClick={onClose}>
          I have copied it
        </Button>
      </div>
    </Dialog>
  );
}
