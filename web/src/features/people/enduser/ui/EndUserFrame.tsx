import { LockKeyhole, LogOut } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Toaster } from "sonner";
import { useLogIn, useLogOut, useSession } from "@/features/base/accounts/model/api";
import { queryClient } from "@/shared/api/cache";
import { useStore } from "@/shared/lib/store";
import { useRepeatNotice } from "@/shared/lib/useRepeatNotice";
import { Button, IconButton } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { DraftWords, Form } from "@/shared/ui/Form";
import { Mark } from "@/shared/ui/Mark";
import { Segmented } from "@/shared/ui/Segmented";
import { Empty } from "@/shared/ui/states";
import { chooseLanguage, language, startIn, useWords } from "../model/words";
import { PasswordDialog } from "./PasswordDialog";
import { Problem, Shown } from "./Problem";
import "./end-user.css";

const HOME_OF = { admin: "/", user: "/assistant", client: "/portal" };

/** Or whoever signs in next on this page would be shown the last person's data. */
function forgetAllButTheSession(): void {
  void queryClient.resetQueries({
    predicate: ({ queryKey }) => queryKey[0] !== "/api/auth/status",
  });
}

interface FrameProps {
  title: string;
  /** Whom the page is for. Anyone else is sent to their own, or as an admin shown the way. */
  roles: (keyof typeof HOME_OF)[];
  children: ReactNode;
}

/** What the assistant and the client portal share: the language, signing in, one's password. */
export function EndUserFrame({ title, roles, children }: FrameProps) {
  const t = useWords();
  const current = useStore(language);
  const session = useSession();
  const signOut = useLogOut(() => location.reload());
  const [changing, setChanging] = useState(false);
  useEffect(() => startIn(navigator.language), []);
  const who = session.data?.name;
  useEffect(() => (who ? forgetAllButTheSession : undefined), [who]);
  useRepeatNotice(t("That had arrived before, so it was not done a second time."));
  const draftWords = {
    restored: t("Your unsent text is back."),
    fields: t("Not saved yet:"),
    discard: t("Discard"),
  };
  const own = session.data?.role;
  // The public origin's root is the assistant's page, so clients sign in there too.
  const home = own && own !== "admin" && !roles.includes(own) ? HOME_OF[own] : null;
  useEffect(() => {
    if (home) location.replace(home);
  }, [home]);
  useEffect(() => {
    document.documentElement.lang = current;
    document.title = title;
  }, [current, title]);
  return (
    <div className="end-user">
      <header className="cluster">
        <Mark />
        <h1 className="grow">{title}</h1>
        <Segmented
          label={t("Language")}
          value={current}
          options={{ id: "ID", en: "EN" }}
          onChange={chooseLanguage}
        />
        {session.data?.role && (
          <IconButton
            label={t("Change password")}
            icon={LockKeyhole}
            onClick={() => setChanging(true)}
          />
        )}
        {session.data?.signed_in && (
          <IconButton label={t("Sign out")} icon={LogOut} onClick={() => signOut.mutate()} />
        )}
      </header>
      <Shown query={session}>
        {({ signed_in, role }) => {
          if (!signed_in) return <SignIn />;
          if (role && roles.includes(role))
            return (
              <DraftWords key={who} value={draftWords}>
                {children}
              </DraftWords>
            );
          if (home) return null;
          return (
            <main className="end-user-page">
              <Empty title={t("This page is not for your account")}>
                <a className="link" href={HOME_OF[role ?? "admin"]}>
                  {t("Go to your own page")}
                </a>
              </Empty>
            </main>
          );
        }}
      </Shown>
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
      <Toaster position="top-center" />
    </div>
  );
}

function SignIn() {
  const t = useWords();
  const logIn = useLogIn();
  return (
    <main className="end-user-page">
      <Form
        draft={null}
        className="stack end-user-sign-in"
        onSubmit={({ text }) => logIn.mutate({ email: text("email"), password: text("password") })}
      >
        <h2>{t("Sign in")}</h2>
        <TextField label="Email" name="email" type="email" autoComplete="username" required />
        <TextField
          label={t("Password")}
          name="password"
          type="password"
          autoComplete="current-password"
          required
        />
        <Problem error={logIn.error} />
        <Button type="submit" variant="primary" busy={logIn.isPending}>
          {t("Sign in")}
        </Button>
      </Form>
    </main>
  );
}
