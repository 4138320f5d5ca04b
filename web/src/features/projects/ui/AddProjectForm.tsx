import { Checkbox, TextField } from "@/shared/ui/fields";
import { Form, Submit } from "@/shared/ui/Form";
import { useAddProject, type Project } from "../model/api";
import { FolderField } from "./FolderField";

export function AddProjectForm({ onAdded }: { onAdded?: (project: Project) => void }) {
  const add = useAddProject();
  return (
    <Form
      draft="new project"
      onSubmit={({ text }) =>
        add.mutate(
          {
            path: text("path").trim(),
            verify: text("verify") || null,
            setup: text("setup") || null,
          },
          { onSuccess: onAdded },
        )
      }
    >
      <FolderField />
      <div className="field-row">
        <TextField
          label="Verify command"
          hint="Must pass before work lands. Optional."
          name="verify"
          placeholder="npm test"
          mono
        />
        <TextField
          label="Setup command"
          hint="Prepares each new worktree. Optional."
          name="setup"
          placeholder="npm ci"
          mono
        />
      </div>
      <Checkbox
        label="I trust this repository"
        hint="Agents will read its instructions and run its code and hooks as you, and will not ask about trust again."
        required
      />
      <Submit verb="Add project" request={add} />
    </Form>
  );
}
