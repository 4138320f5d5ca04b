import { useId, useState } from "react";
import { useUsers } from "@/features/base/accounts/model/access";
import { NewPassword } from "@/features/base/accounts/ui/NewPassword";
import { ProjectOptions } from "@/features/base/projects/ui/ProjectOptions";
import { FormDialog } from "@/shared/ui/Dialog";
import { SelectField, TextField } from "@/shared/ui/fields";
import { useGrant } from "../model/admin";

export function GrantDialog({ onClose }: { onClose: () => void }) {
  const grant = useGrant();
  const users = useUsers().data ?? [];
  const [email, setEmail] = useState("");
  const listId = useId();
  const isNew = !users.some((user) => user.email === email.trim().toLowerCase());
  return (
    <FormDialog
      draft="share a project"
      title="Share a project"
      description="The client sees its tasks' titles and its changelog, and can chat about it."
      onClose={onClose}
      verb="Share"
      request={grant}
      onSubmit={({ text }) =>
        grant.mutate(
          { project: text("project"), email, password: text("password") },
          { onSuccess: onClose },
        )
      }
    >
      <SelectField label="Project" name="project" required>
        <ProjectOptions />
      </SelectField>
      <TextField
        label="Client's email"
        type="email"
        list={listId}
        autoComplete="off"
        required
        value={email}
        onChange={({ target }) => setEmail(target.value)}
      />
      <datalist id={listId}>
        {users.map((user) => user.role === "client" && <option key={user.id} value={user.email} />)}
      </datalist>
      {isNew && (
        <NewPassword hint="For their new account: at least 8 characters. They can change it." />
      )}
    </FormDialog>
  );
}
