import { Button } from "@/shared/ui/Button";
import { TextField } from "@/shared/ui/fields";
import { Form } from "@/shared/ui/Form";
import { Loaded } from "@/shared/ui/states";
import { ErrorNotice } from "@/shared/ui/status";
import { useChangeGitHubLogin, useGitHubLogin } from "../model/api";

export function GitHubLogin() {
  const change = useChangeGitHubLogin();
  return (
    <div className="card padded stack">
      <Loaded query={useGitHubLogin()}>
        {({ user, api_url }) =>
          user ? (
            <div className="cluster">
              <p className="grow prose">
                Pull requests are opened as <b>{user}</b>, through <code>{api_url}</code>.
              </p>
              <Button busy={change.isPending} onClick={() => change.mutate(null)}>
                Forget the token
              </Button>
            </div>
          ) : (
            <Form
              draft={null}
              aria-label="GitHub login"
              onSubmit={({ text }) =>
                change.mutate({ token: text("token"), api_url: text("api_url") })
              }
            >
              <div className="stack">
                <TextField
                  label="Token"
                  hint="A classic token with the repo scope: a fine-grained one cannot read checks."
                  name="token"
                  type="password"
                  autoComplete="off"
                  required
                />
                <TextField
                  label="API address"
                  hint="For GitHub Enterprise: https://HOST/api/v3"
                  name="api_url"
                  mono
                  required
                  defaultValue="https://api.github.com"
                />
              </div>
              <div className="form-actions reversed">
                <Button type="submit" busy={change.isPending}>
                  Check and save
                </Button>
              </div>
            </Form>
          )
        }
      </Loaded>
      <ErrorNotice error={change.error} />
    </div>
  );
}
