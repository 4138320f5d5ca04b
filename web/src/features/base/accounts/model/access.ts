import { keepPreviousData } from "@tanstack/react-query";
import type { QueryOf, Schemas } from "@/shared/api/client";
import { useAction, useGet, useListing } from "@/shared/api/hooks";

export type User = Schemas["UserOut"];
export type Token = Schemas["TokenOut"];
export type AuditQuery = QueryOf<"/api/audit-log">;

export const ROLES: Record<User["role"], string> = {
  admin: "Admin: everything",
  user: "User: their assistant only",
  client: "Client: the portal only",
};

// No event reports a use, so these are read afresh each time that they are shown.
const live = { staleTime: 0, meta: { follows: ["user", "token", "session"] } };

export const useUsers = () => useGet("/api/users", live);

export const useTokens = () => useGet("/api/tokens", live);

export const useSessions = (query: { limit: number; offset: number }) =>
  useListing("/api/sessions", { query, placeholderData: keepPreviousData, ...live });

export const useAuditLog = (query: AuditQuery) =>
  useListing("/api/audit-log", {
    query,
    placeholderData: keepPreviousData,
    staleTime: 0,
    meta: { follows: ["access", "user", "token", "session", "setting", "project", "task"] },
  });

export const useChangeUser = (user: string, { inline = false } = {}) =>
  useAction("patch", "/api/users/{user}", { path: { user }, inline });

export const useAddToken = () => useAction("post", "/api/tokens", { gcTime: 0, inline: true });
