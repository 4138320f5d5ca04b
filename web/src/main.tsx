import "@/shared/styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "@/app/App";
import { redeemLink } from "@/features/base/accounts/model/api";
import { queryClient } from "@/shared/api/cache";
import { persistently } from "@/shared/api/outage";
import { followTheme } from "@/shared/lib/theme";

/** Spends the token of a `/signin#token` link, and takes it out of the address and the history. */
async function followSignInLink(): Promise<Error | null> {
  if (location.pathname !== "/signin") return null;
  const token = location.hash.slice(1);
  history.replaceState(null, "", "/");
  try {
    if (token) await persistently(() => redeemLink(token));
    return null;
  } catch (error) {
    return error as Error;
  }
}

followTheme();
void followSignInLink().then((linkError) =>
  createRoot(document.getElementById("root")!).render(
    <QueryClientProvider client={queryClient}>
      <App linkError={linkError} />
    </QueryClientProvider>,
  ),
);
