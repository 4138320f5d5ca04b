import { LogOut } from "lucide-react";
import { Button } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { ErrorNotice } from "@/shared/ui/status";
import { useAddFirstAdmin, useLogOut, useSession } from "../model/api";

export function Account() {
  const { data: session } = useSession();
  const logOut = useLogOut();
  return (
    <div className="card padded stack">
      <div className="cluster">
        <p className="grow prose">
          Signed in as <strong>{session?.name}</strong>
        </p>
        <Button icon={LogOut} onClick={() => logOut.mutate()}>
          Sign out
        </Button>
      </div>
      {session?.has_admin === false && <FirstAdminForm />}
    </div>
  );
}

function FirstAdminForm() {
  const add = useAddFirstAdmin();
  return (
    <Form onSubmit={({ text }) => add.mutate({ email: text("email"), password: text("password") })}>
      <p className="lede">
        So far, only a link from <code>dalang open</code> signs a browser in. Create an admin to
        sign in with a password too.
      </p>
      <div className="field-row">
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
        <TextField
          label="Password"
          hint="At least 8 characters."
          name="password"
          type="password"
          autoComplete="new-password"
          minLength={8}
          required
        />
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
