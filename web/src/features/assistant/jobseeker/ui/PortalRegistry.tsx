import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { Checkbox, SelectField, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { usePortals, useRemovePortal, useSavePortal, type Portal } from "../model/api";

export function PortalRegistry() {
  const [editing, edit] = useState<{ portal?: Portal }>();
  const [confirmation, confirm] = useConfirm();
  const remove = useRemovePortal();
  const askToRemove = ({ name, slug }: Portal) =>
    confirm({
      title: `Remove ${name}?`,
      impact: "Assistants stop using it. Its applications stay.",
      verb: "Remove",
      act: () => remove.mutate(slug),
    });
  return (
    <Section
      title="Job portals"
      aside={
        <Button icon={Plus} onClick={() => edit({})}>
          Add a portal
        </Button>
      }
    >
      <Loaded query={usePortals()}>
        {(portals) => (
          <ul className="card rows">
            {portals.map((portal) => (
              <li key={portal.slug} className="row">
                <div className="grow">
                  <strong>{portal.name}</strong>
                  <p className="meta">
                    <span>{portal.domain}</span>
                    <span>{portal.marker_name || "Skipped until its login cookie is named"}</span>
                  </p>
                </div>
                {!portal.enabled && <Badge label="Off" tone="quiet" />}
                <Menu
                  label={`Actions for ${portal.name}`}
                  items={[
                    { label: "Edit", icon: Pencil, act: () => edit({ portal }) },
                    { label: "Remove", icon: Trash2, danger: true, act: () => askToRemove(portal) },
                  ]}
                />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {editing && <PortalDialog portal={editing.portal} onClose={() => edit(undefined)} />}
      {confirmation}
    </Section>
  );
}

function PortalDialog({ portal, onClose }: { portal?: Portal; onClose: () => void }) {
  const saving = useSavePortal(!portal);
  const field = (name: Exclude<keyof Portal, "enabled">) => ({
    name,
    defaultValue: portal?.[name],
  });
  function save({ text, checked }: Submission) {
    const wanted = {
      slug: text("slug"),
      name: text("name"),
      url: text("url"),
      domain: text("domain"),
      marker_type: text("marker_type") as Portal["marker_type"],
      marker_name: text("marker_name"),
      marker_value: text("marker_value"),
      sort_order: text("sort_order") ? Number(text("sort_order")) : undefined,
      enabled: checked("enabled"),
    };
    saving.mutate(wanted, { onSuccess: onClose });
  }
  return (
    <FormDialog
      draft={`job portal ${portal?.slug}`}
      title={portal?.name ?? "Add a portal"}
      description="Machines tell by a cookie whether the user is signed in."
      onClose={onClose}
      verb="Save"
      request={saving}
      onSubmit={save}
    >
      <div className="field-row">
        <TextField label="Slug" mono required readOnly={!!portal} {...field("slug")} />
        <TextField label="Name" {...field("name")} />
        <TextField label="Place in the list" type="number" {...field("sort_order")} />
      </div>
      <div className="field-row">
        <TextField label="Address" mono type="url" required {...field("url")} />
        <TextField label="Domain" mono {...field("domain")} />
      </div>
      <div className="field-row">
        <SelectField label="Match the cookie by" {...field("marker_type")}>
          <option value="name">Its name</option>
          <option value="name_contains_value">Name and value</option>
        </SelectField>
        <TextField label="Cookie’s name" mono {...field("marker_name")} />
        <TextField label="Its value" mono {...field("marker_value")} />
      </div>
      <Checkbox label="Enabled" name="enabled" defaultChecked={portal?.enabled ?? true} />
    </FormDialog>
  );
}
