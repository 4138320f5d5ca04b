import type { Schemas } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { FormDialog } from "@/shared/ui/Dialog";
import { TextArea, TextField } from "@/shared/ui/fields";

export function EditEntryDialog(props: { entry: Schemas["EntryOut"]; onClose: () => void }) {
  const { entry, onClose } = props;
  const edit = useAction("patch", "/api/changelog/{entry_id}", {
    path: { entry_id: entry.id },
    inline: true,
  });
  return (
    <FormDialog
      draft={`edit changelog entry ${entry.id}`}
      title="Edit the entry"
      description="It is stored as you write it. The portal leaves out any point that holds code or a path."
      verb="Save"
      request={edit}
      onSubmit={({ text }) =>
        edit.mutate({ title: text("title"), body: text("body") }, { onSuccess: onClose })
      }
      onClose={onClose}
    >
      <TextField label="Title" name="title" defaultValue={entry.title} maxLength={200} required />
      <TextArea label="Notes" name="body" rows={12} defaultValue={entry.body} required />
    </FormDialog>
  );
}
