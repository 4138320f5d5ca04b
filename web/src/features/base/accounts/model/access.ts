import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { api, body, listing, type Schemas } from "@/shared/api/client";
import type { paths } from "@/shared/api/schema";

export type User = Schemas["UserOut"];
export type Token = Schemas["TokenOut"];
export type AuditQuery = NonNullable<paths["/api/audit-log"]["get"]["parameters"]["query"]>;

export const ROLES: Record<User["role"], string> = {
  admin: "Admin: everything",
  user: "User: their assistant only",
  client: "Client: the portal only",
};

// No event tells of a use, so these are read afresh each time that they are shown.
const live = { staleTime: 0, meta: { follows: ["user", "token", "session"] } };

export const useUsers = () =>
  useQuery({ queryKey: ["users"], queryFn: () => body(api.GET("/api/users")), ...live });

export const useTokens = () =>
  useQuery({ queryKey: ["tokens"], queryFn: () => body(api.GET("/api/tokens")), ...live });

export const useCapabilities = () =>
  useQuery({ queryKey: ["capabilities"], queryFn: () => body(api.GET("/api/capabilities")) });

export function useSessions(query: { limit: number; offset: number }) {
  return useQuery({
    queryKey: ["sessions", query],
    queryFn: () => listing(api.GET("/api/sessions", { params: { query } })),
    placeholderData: keepPreviousData,
    ...live,
  });
}

export function useAuditLog(query: AuditQuery) {
  return useQuery({
    queryKey: ["audit log", query],
    queryFn: () => listing(api.GET("/api/audit-log", { params: { query } })),
    placeholderData: keepPreviousData,
    staleTime: 0,
    meta: { follows: ["access", "user", "token", "session", "setting", "project", "task"] },
  });
}

export function useAddUser() {
  return useMutation({
    mutationFn: (user: Schemas["NewUser"]) => body(api.POST("/api/users", { body: user })),
    meta: { inline: true },
  });
}

export function useChangeUser(user: string, { inline = false } = {}) {
  return useMutation({
    mutationFn: (change: Schemas["UserChange"]) =>
      body(api.PATCH("/api/users/{user}", { params: { path: { user } }, body: change })),
    meta: { inline },
  });
}

export function useRemoveUser(user: string) {
  return useMutation({
    mutationFn: () => body(api.DELETE("/api/users/{user}", { params: { path: { user } } })),
  });
}

export function useEndSession(session_id: string) {
  const params = { path: { session_id } };
  return useMutation({
    mutationFn: () => body(api.DELETE("/api/sessions/{session_id}", { params })),
  });
}

export function useAddToken() {
  return useMutation({
    mutationFn: (token: Schemas["NewToken"]) => body(api.POST("/api/tokens", { body: token })),
    gcTime: 0,
    meta: { inline: true },
  });
}

export function useRevokeToken(token_id: string) {
  const params = { path: { token_id } };
  return useMutation({ mutationFn: () => body(api.DELETE("/api/tokens/{token_id}", { params })) });
}
