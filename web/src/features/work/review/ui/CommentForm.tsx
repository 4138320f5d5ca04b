import type { ComponentProps } from "react";
import { dropDraft } from "@/shared/lib/drafts";
import { Button } from "@/shared/ui/Button";
import { TextArea } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";

interface CommentFormProps extends ComponentProps<"textarea"> {
  draft: string;
  label: string;
  hint?: string;
  busy: boolean;
  onSave: (text: string) => void;
  onLeave: () => void;
}

export function CommentForm({ draft, busy, onSave, onLeave, ...field }: CommentFormProps) {
  return (
    <div className="review-comment">
      <Form draft={draft} plainlyUnsent onSubmit={({ text }) => onSave(text("text"))}>
        <TextArea name="text" rows={2} maxLength={10_000} required autoFocus {...field} />
        <div className="form-actions reversed">
          <Button type="submit" variant="primary" busy={busy}>
            Save comment
          </Button>
          <Button
            onClick={() => {
              dropDraft(draft);
              onLeave();
            }}
          >
            Cancel
          </Button>
        </div>
      </Form>
    </div>
  );
}
