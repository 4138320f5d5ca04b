import { Link } from "@tanstack/react-router";
import { KeyRound, LogOut } from "lucide-react";
import { useState } from "react";
import { PasswordDialog } from "@/features/people/enduser/ui/PasswordDialog";
import { Button } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useAddFirstAdmin, useLogOut, useSession } from "../model/api";
import { NewPassword } from "./NewPassword";

export function Account() {
  const { data: session } = useSession();
  const logOut = useLogOut();
  const [changing, setChanging] = useState(false);
  return (
    <div className="card padded stack">
      <div className="cluster">
        <p className="grow prose">
          Signed in as <strong>{session?.name}</strong>
        </p>
        {session?.role && (
          <Button icon={KeyRound} onClick={() => setChanging(true)}>
            Change password
          </Button>
        )}
        <Button icon={LogOut} onClick={() => logOut.mutate()}>
          Sign out
        </Button>
      </div>
      {session?.has_admin === false && <FirstAdminForm />}
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </div>
  );
}

export function AccessLink() {
  return (
    <div className="card padded cluster">
      <p className="grow">People, tokens for programs, and who did what.</p>
      <Link to="/access" className="button">
        Manage access
      </Link>
    </div>
  );
}

function FirstAdminForm() {
  const add = useAddFirstAdmin();
  return (
    <Form
      draft={null}
      onSubmit={({ text }) => add.mutate({ email: text("email"), password: text("password") })}
    >
      <p className="lede">
        So far, only a link from <code>dalang open</code> signs a browser in. Create an admin to
        sign in with a password too.
      </p>
      <div className="field-row">
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
        <NewPassword />
      </div>
      <ErrorNotice error={add.error} />
      <div className="form-actions">
        <Button type="submit" busy={add.isPending}>
          Create admin
        </Button>
      </div>
    </Form>
  );
}
