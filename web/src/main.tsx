import "@/shared/styles/index.css";
import { App } from "@/app/App";
import { redeemLink } from "@/features/base/accounts/model/api";
import { retryUntilAnswered } from "@/shared/api/outage";
import { followTheme } from "@/shared/lib/theme";
import { mount } from "@/shared/ui/mount";

/** Spends the token of a `/signin#token` link, and takes it out of the address and the history. */
async function followSignInLink(): Promise<Error | null> {
  if (location.pathname !== "/signin") return null;
  const token = location.hash.slice(1);
  history.replaceState(null, "", "/");
  try {
    if (token) await retryUntilAnswered(() => redeemLink(token));
    return null;
  } catch (error) {
    return error as Error;
  }
}

followTheme();
void followSignInLink().then((linkError) => mount(<App linkError={linkError} />));
