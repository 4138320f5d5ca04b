import { Button } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Mark } from "@/shared/ui/Mark";
import { ErrorNotice } from "@/shared/ui/status";
import { useLogIn } from "../model/api";
import "./sign-in.css";

export function SignIn({ hasAdmin, linkError }: { hasAdmin: boolean; linkError: Error | null }) {
  const logIn = useLogIn();
  return (
    <main className="sign-in stack">
      <Mark size={56} />
      <h1>Sign in to Dalang</h1>
      <ErrorNotice error={logIn.error ?? linkError} />
      {hasAdmin && (
        <Form
          draft={null}
          onSubmit={({ text }) =>
            logIn.mutate({ email: text("email"), password: text("password") })
          }
        >
          <TextField label="Email" name="email" type="email" autoComplete="username" required />
          <TextField
            label="Password"
            name="password"
            type="password"
            autoComplete="current-password"
            required
          />
          <Button type="submit" variant="primary" busy={logIn.isPending}>
            Sign in
          </Button>
        </Form>
      )}
      <p className="lede">
        {hasAdmin ? "Or run" : "Run"} <code>dalang open</code> on the machine that runs Dalang. It
        gives you a link that signs one browser in.
      </p>
    </main>
  );
}
