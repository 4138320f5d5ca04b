import { useNavigate } from "@tanstack/react-router";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextField } from "@/shared/ui/fields";

export function RenameDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const rename = useAction("post", "/api/projects/{project_id}/rename", {
    path: { project_id: id },
    inline: true,
  });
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
