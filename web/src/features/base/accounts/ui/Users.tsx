import { Pencil, Plus, Power, Trash2 } from "lucide-react";
import { useState } from "react";
import { useAction } from "@/shared/api/hooks";
import { Ago } from "@/shared/ui/Ago";
import { Button } from "@/shared/ui/Button";
import { FormDialog } from "@/shared/ui/Dialog";
import { Options, SelectField, TextField } from "@/shared/ui/fields";
import type { Submission } from "@/shared/ui/Form";
import { Section } from "@/shared/ui/layout";
import { Menu } from "@/shared/ui/Menu";
import { Loaded } from "@/shared/ui/states";
import { Badge } from "@/shared/ui/status";
import { useConfirm } from "@/shared/ui/useConfirm";
import { ROLES, useChangeUser, useUsers, type User } from "../model/access";
import { NewPassword } from "./NewPassword";

export function Users() {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New user
    </Button>
  );
  return (
    <Section title="Users" aside={add}>
      <Loaded query={useUsers()}>
        {(users) =>
          users.length === 0 ? (
            <p className="nothing">
              Nobody has a password. You sign in with <code>dalang open</code>.
            </p>
          ) : (
            <ul className="card rows">
              {users.map((user) => (
                <Row key={user.id} user={user} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {adding && <UserDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Row({ user }: { user: User }) {
  const [change, remove] = [
    useChangeUser(user.id),
    useAction("delete", "/api/users/{user}", { path: { user: user.id } }),
  ];
  const [editing, setEditing] = useState(false);
  const [confirmation, confirm] = useConfirm();
  return (
    <li className="row">
      <div className="grow">
        <p className="prose">{user.email}</p>
        <p className="meta">
          <span>{user.role}</span>
          <span>
            added <Ago time={user.created_at} />
          </span>
        </p>
      </div>
      {user.disabled && <Badge label="Disabled" tone="attention" />}
      <Menu
        label={`Actions for ${user.email}`}
        items={[
          { label: "Role and password", icon: Pencil, act: () => setEditing(true) },
          {
            label: user.disabled ? "Enable" : "Disable",
            icon: Power,
            act: () => change.mutate({ disabled: !user.disabled }),
          },
          {
            label: "Remove",
            icon: Trash2,
            danger: true,
            act: () =>
              confirm({
                title: `Remove ${user.email}?`,
                impact:
                  "Their assistant, uploads and job applications go too, and every token, webhook, invitation and grant that they made stops for good. Their cron jobs stop until someone takes them over. Disabling can be undone.",
                verb: "Remove",
                act: () => remove.mutate(),
              }),
          },
        ]}
      />
      {confirmation}
      {editing && <UserDialog user={user} onClose={() => setEditing(false)} />}
    </li>
  );
}

function UserDialog({ user, onClose }: { user?: User; onClose: () => void }) {
  const [add, change] = [
    useAction("post", "/api/users", { inline: true }),
    useChangeUser(user?.id ?? "", { inline: true }),
  ];

  const [shownRole] = useState(user?.role ?? "user");

  function submit({ text }: Submission) {
    const [role, password] = [text("role") as User["role"], text("password")];
    // A role that was left alone must not undo another admin's change.
    const changed = role === shownRole ? null : role;
    if (user) change.mutate({ role: changed, password: password || null }, { onSuccess: onClose });
    else add.mutate({ email: text("email"), role, password }, { onSuccess: onClose });
  }

  return (
    <FormDialog
      title={user?.email ?? "New user"}
      description="They sign in with a password."
      onClose={onClose}
      verb="Save"
      request={user ? change : add}
      draft={`user ${user?.id}`}
      onSubmit={submit}
    >
      {!user && <TextField label="Email" name="email" type="email" autoComplete="off" required />}
      <SelectField
        label="Role"
        name="role"
        defaultValue={shownRole}
        hint={user && "Their tokens get the new role too."}
      >
        <Options of={ROLES} />
      </SelectField>
      {user ? (
        <NewPassword optional label="New password" hint="It signs them out. Empty keeps theirs." />
      ) : (
        <NewPassword />
      )}
    </FormDialog>
  );
}
