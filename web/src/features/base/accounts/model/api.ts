import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient, SESSION_KEY } from "@/shared/api/cache";
import { api, body, type Schemas } from "@/shared/api/client";
import { dropAllDrafts } from "@/shared/lib/drafts";

const refreshSession = () => queryClient.invalidateQueries({ queryKey: SESSION_KEY });

export function useSession() {
  return useQuery({ queryKey: SESSION_KEY, queryFn: () => body(api.GET("/api/auth/status")) });
}

export function redeemLink(token: string) {
  return body(api.POST("/api/auth/redeem", { body: { token } }));
}

export function useLogIn() {
  return useMutation({
    mutationFn: (login: Schemas["Login"]) => body(api.POST("/api/auth/login", { body: login })),
    onSuccess: refreshSession,
    meta: { inline: true },
  });
}

/** `leave` loads a fresh page, which keeps nothing of the session in memory. */
export function useLogOut(leave = () => location.assign("/")) {
  return useMutation({
    mutationFn: () => body(api.POST("/api/auth/logout")),
    onSuccess: () => {
      dropAllDrafts();
      leave();
    },
  });
}

export function useAddFirstAdmin() {
  return useMutation({
    mutationFn: (admin: Schemas["FirstAdmin"]) =>
      body(api.POST("/api/auth/setup", { body: admin })),
    onSuccess: refreshSession,
    meta: { inline: true },
  });
}

export function useChangeOwnPassword() {
  return useMutation({
    mutationFn: (change: Schemas["PasswordChange"]) =>
      body(api.POST("/api/auth/password", { body: change })),
    meta: { inline: true },
  });
}
