import { keepPreviousData, useMutation } from "@tanstack/react-query";
import { withNewUser } from "@/features/base/accounts/model/newUser";
import { request, type Schemas } from "@/shared/api/client";
import { useGet, useListing } from "@/shared/api/hooks";
import { paging } from "@/shared/ui/Pager";

export type PortalProject = Schemas["PortalProject"];
export type ChatRow = Schemas["PortalChatRow"];
export type WholeChat = Schemas["PortalChat"];

export const usePortalStatus = () =>
  useGet("/api/portal/admin/status", {
    staleTime: 0,
    meta: { follows: ["setting", "portal.reply_settled"] },
  });

export const usePortalProjects = () =>
  useGet("/api/portal/admin/projects", {
    meta: { follows: ["portal", "project", "user", "setting"] },
  });

export const useDocuments = (project_id: string) =>
  useGet("/api/portal/admin/projects/{project_id}/documents", { path: { project_id }, gcTime: 0 });

export const usePortalChats = (page?: number, draft?: "new") =>
  useListing("/api/portal/admin/chats", {
    query: { draft, ...paging(page) },
    placeholderData: keepPreviousData,
    meta: { follows: ["portal", "project"] },
  });

export const usePortalChat = (chat_id: string) =>
  useGet("/api/portal/admin/chats/{chat_id}", {
    path: { chat_id },
    meta: { follows: ["portal", "task.deleted", "task.restored"] },
  });

/** With a password, the client's account is made first. */
export const useGrant = () =>
  useMutation({
    mutationFn: (given: { project: string; email: string; password?: string }) => {
      const { project, email, password } = given;
      const grant = () =>
        request("post", "/api/portal/admin/projects/{project_id}/grants", {
          path: { project_id: project },
          body: { user: email },
        });
      return password ? withNewUser({ email, password, role: "client" }, grant) : grant();
    },
    meta: { inline: true },
  });

export const useRevoke = (project_id: string) =>
  useMutation({
    mutationFn: (email: string) =>
      request("delete", "/api/portal/admin/projects/{project_id}/grants/{email}", {
        path: { project_id, email },
      }),
  });
