import { useQuery } from "@tanstack/react-query";
import { invalidate, sessionQuery } from "@/shared/api/cache";
import { request } from "@/shared/api/client";
import { useAction } from "@/shared/api/hooks";
import { dropAllDraftFiles } from "@/shared/lib/draftFiles";
import { dropAllDrafts } from "@/shared/lib/drafts";

const refreshSession = () => invalidate(["/api/auth/status"]);

export const useSession = () => useQuery(sessionQuery);

export function redeemLink(token: string) {
  return request("post", "/api/auth/redeem", { body: { token } });
}

export const useLogIn = () =>
  useAction("post", "/api/auth/login", { onSuccess: refreshSession, inline: true });

/** `leave` loads a fresh page, which keeps nothing of the session in memory. */
export const useLogOut = (leave = () => location.assign("/")) =>
  useAction("post", "/api/auth/logout", {
    onSuccess: async () => {
      dropAllDrafts();
      await dropAllDraftFiles();
      leave();
    },
  });

export const useAddFirstAdmin = () =>
  useAction("post", "/api/auth/setup", { onSuccess: refreshSession, inline: true });
