import { toast } from "sonner";
import { NewPassword } from "@/features/base/accounts/ui/NewPassword";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { useWords } from "../model/words";
import { Problem } from "./Problem";

/** For anyone's own password, in their language. */
export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const t = useWords();
  const change = useAction("post", "/api/auth/password", { inline: true });
  const onSuccess = () => {
    toast(t("Your password is changed."));
    onClose();
  };
  return (
    <Dialog
      title={t("Change password")}
      description={t("Your other browsers are signed out.")}
      onClose={onClose}
    >
      <Form
        draft={null}
        onSubmit={({ text }) =>
          change.mutate({ current: text("current"), password: text("password") }, { onSuccess })
        }
      >
        <TextField
          label={t("Current password")}
          name="current"
          type="password"
          autoComplete="current-password"
          required
        />
        <NewPassword label={t("New password")} hint={t("At least 8 characters.")} />
        <Problem error={change.error} />
        <div className="form-actions">
          <Button type="submit" variant="primary" busy={change.isPending}>
            {t("Save")}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
