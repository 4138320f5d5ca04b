import { useNavigate } from "@tanstack/react-router";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";
import { useRenameProject } from "../model/api";

export function RenameDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const rename = useRenameProject(id);
  const navigate = useNavigate();
  function onSuccess({ id: projectId }: { id: string }) {
    onClose();
    void navigate({ to: "/projects/$projectId", params: { projectId }, replace: true });
  }
  return (
    <FormDialog
      draft={`project id ${id}`}
      title="Change the id"
      description="Its tasks, costs and settings follow. Scripts and links that use the old id, its help center’s included, stop working."
      verb="Change the id"
      request={rename}
      onSubmit={({ text }) => rename.mutate({ id: text("id").trim() }, { onSuccess })}
      onClose={onClose}
    >
      <TextField mono label="Id" name="id" defaultValue={id} maxLength={40} required />
    </FormDialog>
  );
}
